// The class GpulapNative: the SDK as static functions, for the add-on's autoload.
#include "capture/frame.h"
#include "godot/binding.h"
#include "godot/overlay.h"
#include "gpulap/sdk.h"
#include "os/clock.h"

#include <limits.h>
#include <stdatomic.h>

typedef lap_godot_value value;
#define NOTHING ((value){0})
#define FUNCTION(name) static value name(const value *arguments __attribute__((unused)))

static lap_overlay overlay = {.budget_ns = LAP_DEFAULT_BUDGET_NS};
static _Thread_local char returned_text[PATH_MAX];

FUNCTION(configure) {
  const double budget_ms = arguments[0].number;
  LAP_CONFIGURE(.budget_ms = budget_ms, .folder = arguments[1].text,
                .keep_starts = arguments[2].flag, .spikes = arguments[3].flag, .quiet = true);
  overlay.budget_ns = budget_ms >= 1e-3 && budget_ms < 1e9 ? (int64_t)(budget_ms * 1e6 + 0.5)
                                                           : LAP_DEFAULT_BUDGET_NS;
  return NOTHING;
}

FUNCTION(set_run_text) {
  lap_run_set_text(arguments[0].text, arguments[1].text);
  return NOTHING;
}

FUNCTION(set_segment_text) {
  lap_segment_set_text(arguments[0].text, arguments[1].text);
  return NOTHING;
}

FUNCTION(set_segment_number) {
  lap_segment_set_number(arguments[0].text, arguments[1].number);
  return NOTHING;
}

// ---- Scopes ----

// A script holds a token. It may end scopes in any order, as after an await, twice, or never.
enum { MOST_OPEN_SCOPES = 256 };
static atomic_int_fast64_t last_token;
static _Thread_local struct {
  int64_t token;
  lap_scope scope;
} open_scopes[MOST_OPEN_SCOPES];
static _Thread_local uint32_t open_count;

static void end_scope_at(uint32_t place) {
  lap_scope_end(open_scopes[place].scope);
  memmove(&open_scopes[place], &open_scopes[place + 1],
          (--open_count - place) * sizeof *open_scopes);
}

FUNCTION(begin_scope) {
  if (!lap_segment_is_open()) return NOTHING;
  if (open_count == MOST_OPEN_SCOPES) {
    lap_marker_add(lap_name_of("unended_scope"));
    end_scope_at(0);
  }
  const int64_t token = open_scopes[open_count].token = ++last_token;
  open_scopes[open_count++].scope = lap_scope_begin(lap_name_of(arguments[0].text));
  return (value){.integer = token};
}

FUNCTION(end_scope) {
  for (uint32_t place = open_count; place-- > 0;) {
    if (open_scopes[place].token != arguments[0].integer) continue;
    end_scope_at(place);
    break;
  }
  return NOTHING;
}

FUNCTION(add_marker) {
  if (lap_segment_is_open()) lap_marker_add(lap_name_of(arguments[0].text));
  return NOTHING;
}

FUNCTION(add_to_counter) {
  if (lap_segment_is_open()) lap_counter_add(lap_name_of(arguments[0].text), arguments[1].number);
  return NOTHING;
}

FUNCTION(set_counter) {
  if (lap_segment_is_open()) lap_counter_set(lap_name_of(arguments[0].text), arguments[1].number);
  return NOTHING;
}

// ---- Segments and frames ----

FUNCTION(open_segment) {
  overlay = (lap_overlay){.budget_ns = overlay.budget_ns};
  lap_frame_set_number(arguments[0].integer);
  lap_segment_open();
  return NOTHING;
}

FUNCTION(close_segment) {
  while (open_count && !lap_sdk_is_under_command()) end_scope_at(open_count - 1);
  lap_segment_close();
  return NOTHING;
}

FUNCTION(is_open) {
  return (value){.flag = lap_segment_is_open()};
}

FUNCTION(is_under_command) {
  return (value){.flag = lap_sdk_is_under_command()};
}

FUNCTION(mark_frame) {
  // Input comes before the boundary of its frame, so a segment that a key opened began in the one
  // before.
  if (!overlay.boundary_ns) lap_frame_set_number(LAP_MAX(arguments[0].integer, 1) - 1);
  lap_frame_mark_numbered(arguments[0].integer);
  lap_overlay_add_boundary(&overlay, lap_monotonic_ns());
  return NOTHING;
}

FUNCTION(check_save) {
  return (value){.integer = (arguments[0].flag ? lap_save_wait : lap_save_check)(NULL, 0)};
}

FUNCTION(describe_save) {
  lap_save_check(returned_text, sizeof returned_text);
  return (value){.text = returned_text};
}

FUNCTION(register_viewport) {
  lap_viewport_register((uint64_t)arguments[0].integer, arguments[1].text, arguments[2].text);
  return NOTHING;
}

FUNCTION(unregister_viewport) {
  lap_viewport_unregister((uint64_t)arguments[0].integer);
  return NOTHING;
}

FUNCTION(observe_viewport) {
  lap_viewport_observe(&(lap_observation){
      (uint64_t)arguments[0].integer, (uint32_t)arguments[1].integer,
      (uint32_t)arguments[2].integer, arguments[3].flag, arguments[4].number, arguments[5].number});
  return NOTHING;
}

FUNCTION(add_overhead) {
  lap_overhead_add((double)arguments[0].integer / 1e3);
  return NOTHING;
}

FUNCTION(count_bars) {
  return (value){.integer = LAP_OVERLAY_BARS};
}

FUNCTION(get_bar) {
  return (value){.number = lap_overlay_bar(&overlay, arguments[0].integer)};
}

FUNCTION(describe_frames) {
  lap_overlay_describe(&overlay, returned_text, sizeof returned_text);
  return (value){.text = returned_text};
}

#define EXPORT(result, name, parameters)                                                           \
  { #name, result, parameters, name }
static const lap_godot_function FUNCTIONS[] = {
    EXPORT(0, configure, "f:budget_ms s:folder b:keep_starts b:spikes"),
    EXPORT(0, set_run_text, "s:key s:text"),
    EXPORT(0, set_segment_text, "s:key s:text"),
    EXPORT(0, set_segment_number, "s:key f:number"),
    EXPORT('i', begin_scope, "s:name"),
    EXPORT(0, end_scope, "i:token"),
    EXPORT(0, add_marker, "s:name"),
    EXPORT(0, add_to_counter, "s:name f:amount"),
    EXPORT(0, set_counter, "s:name f:value"),
    EXPORT(0, open_segment, "i:engine_frame"),
    EXPORT(0, close_segment, ""),
    EXPORT('b', is_open, ""),
    EXPORT('b', is_under_command, ""),
    EXPORT(0, mark_frame, "i:engine_frame"),
    EXPORT('i', check_save, "b:wait"),
    EXPORT('s', describe_save, ""),
    EXPORT(0, register_viewport, "i:id s:path s:name"),
    EXPORT(0, unregister_viewport, "i:id"),
    EXPORT(0, observe_viewport, "i:id i:width i:height b:draw_requested f:cpu_ms f:gpu_ms"),
    EXPORT(0, add_overhead, "i:usec"),
    EXPORT('i', count_bars, ""),
    EXPORT('f', get_bar, "i:bar"),
    EXPORT('s', describe_frames, ""),
};

LAP_API bool gpulap_godot_start(lap_godot_lookup lookup, void *library, void *initialization) {
  static const lap_godot_class EXPORTED = {"GpulapNative", FUNCTIONS, LAP_COUNT_OF(FUNCTIONS)};
  return lap_godot_start(lookup, library, initialization, &EXPORTED);
}
