// What outlasts a frame: names, facts and viewports.
#include "base/utf8.h"
#include "sdk/state.h"

static lap_str text_of(const char *text) {
  return lap_utf8_prefix(lap_str_of(text ? text : ""), LAP_MOST_GAME_TEXT_BYTES);
}

static bool record_texts(lap_game_record_kind kind, const void *fixed, size_t fixed_bytes,
                         lap_str first, lap_str second) {
  const bool is_added =
      lap_spool_add_texts(&lap_sdk.records, (uint8_t)kind, fixed, fixed_bytes, first, second);
  lap_sdk.lost_records += !is_added;
  lap_sdk.record_bytes += fixed_bytes + first.size + second.size;
  return is_added;
}

bool lap_sdk_record_list(lap_game_record_kind kind, const void *fixed, size_t fixed_bytes,
                         lap_str items) {
  return record_texts(kind, fixed, fixed_bytes, items, (lap_str){0});
}

bool lap_sdk_record(lap_game_record_kind kind, const void *fixed, size_t fixed_bytes) {
  return record_texts(kind, fixed, fixed_bytes, (lap_str){0}, (lap_str){0});
}

// ---- Names ----

lap_name lap_name_of(const char *text) {
  lap_str wanted = text && *text ? text_of(text) : LAP_STR("(unnamed)");
  lap_sdk_lock();
  if (lap_sdk.names.live_count >= LAP_MOST_GAME_NAMES - 2 &&
      !lap_strings_find(&lap_sdk.names, wanted))
    wanted = LAP_STR("(too many names)");
  lap_name name = lap_strings_intern(&lap_sdk.names, wanted);
  if (!LAP_RESERVE(lap_sdk.name_states, name + 1)) name = 0;
  if (name) lap_sdk.name_states.count = LAP_MAX(lap_sdk.name_states.count, name + 1);
  lap_sdk.lost_records += !name;
  lap_sdk_unlock();
  return name;
}

bool lap_sdk_define_name(lap_name name) {
  if (!name || name >= lap_sdk.name_states.count) return false;
  lap_name_state *state = &lap_sdk.name_states.items[name];
  if (state->defined_in == lap_sdk.opening_count) return true;
  if (!record_texts(LAP_GAME_NAME, &name, sizeof name, lap_strings_get(&lap_sdk.names, name),
                    (lap_str){0}))
    return false;
  state->defined_in = lap_sdk.opening_count;
  return true;
}

// ---- Facts and viewports ----

static void record_standing(const lap_standing_record *standing) {
  const lap_str first = lap_text_view(&standing->first);
  const lap_str second = lap_text_view(&standing->second);
  const lap_game_viewport viewport = {standing->viewport_id, lap_sdk_engine_frame, first.size};
  if (standing->kind == LAP_GAME_VIEWPORT)
    record_texts(standing->kind, &viewport, sizeof viewport, first, second);
  else
    record_texts(standing->kind, &standing->fact, sizeof standing->fact, first, second);
}

void lap_sdk_record_standing(void) {
  LAP_EACH (const lap_standing_record, standing, lap_sdk.standing) record_standing(standing);
}

static lap_standing_record *find_standing(lap_game_record_kind kind, uint64_t viewport_id,
                                          lap_str key) {
  LAP_EACH (lap_standing_record, standing, lap_sdk.standing) {
    if (standing->kind == kind && standing->viewport_id == viewport_id &&
        (kind == LAP_GAME_VIEWPORT || lap_str_equal(lap_text_view(&standing->first), key)))
      return standing;
  }
  return NULL;
}

static void set_standing(lap_standing_record wanted, lap_str first, lap_str second) {
  lap_sdk_lock();
  lap_standing_record *standing = find_standing(wanted.kind, wanted.viewport_id, first);
  if (!standing && LAP_APPEND(lap_sdk.standing, wanted))
    standing = &lap_sdk.standing.items[lap_sdk.standing.count - 1];
  lap_sdk.lost_records += !standing;
  if (standing) {
    lap_text_set(&standing->first, first);
    lap_text_set(&standing->second, second);
    standing->fact = wanted.fact;
    standing->fact.key_bytes = (uint32_t)standing->first.size;
    if (lap_sdk.segment) record_standing(standing);
  }
  lap_sdk_unlock();
}

static void set_fact(lap_game_record_kind kind, const char *key, const char *text, double number) {
  set_standing(
      (lap_standing_record){.kind = kind, .fact = {.number = number, .is_text = text != NULL}},
      text_of(key), text_of(text));
}

// A NULL text becomes a number that is written as null.
void lap_run_set_text(const char *key, const char *text) {
  set_fact(LAP_GAME_RUN_FACT, key, text, __builtin_nan(""));
}

void lap_run_set_number(const char *key, double number) {
  set_fact(LAP_GAME_RUN_FACT, key, NULL, number);
}

void lap_segment_set_text(const char *key, const char *text) {
  set_fact(LAP_GAME_SEGMENT_FACT, key, text, __builtin_nan(""));
}

void lap_segment_set_number(const char *key, double number) {
  set_fact(LAP_GAME_SEGMENT_FACT, key, NULL, number);
}

void lap_viewport_register(uint64_t id, const char *path, const char *name) {
  set_standing((lap_standing_record){.kind = LAP_GAME_VIEWPORT, .viewport_id = id}, text_of(path),
               text_of(name));
}

void lap_viewport_unregister(uint64_t id) {
  lap_sdk_lock();
  lap_standing_record *standing = find_standing(LAP_GAME_VIEWPORT, id, LAP_STR(""));
  if (standing) {
    lap_text_free(&standing->first);
    lap_text_free(&standing->second);
    *standing = lap_sdk.standing.items[--lap_sdk.standing.count];
  }
  lap_sdk_unlock();
}
