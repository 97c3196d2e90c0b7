// The body of the block parser, which is compiled once for each instruction set.
#ifndef LAP_ENGINE_IMPORT_CHROME_BLOCK_PARSER_H
#define LAP_ENGINE_IMPORT_CHROME_BLOCK_PARSER_H

#include "engine/import/chrome/events.h"

#include "engine/import/chrome/event_times.h"
#include "engine/import/chrome/pair_lookup.h"
#include "engine/import/chrome/recovery.h"

// Members that few events have.
typedef struct {
  lap_str id, id_scope, bind_id, stack_frame;
} rare_members;

typedef struct {
  lap_str name, category, process, thread, arguments;
} common_members;

static const char NO_TEXT[LAP_STEP_BYTES];

__attribute__((noinline)) static const char *scan_any(const char *at, lap_scan_fault *fault) {
  return lap_scan_value(at, fault);
}

__attribute__((noinline)) static const char *scan_other_text(const char *at, lap_str *text,
                                                             lap_scan_fault *fault) {
  at = lap_scan_spaces(at);
  const char *after = scan_any(at, fault);
  if (after) *text = lap_raw_text((lap_str){at, (size_t)(after - at)});
  return after;
}

// Each of these takes a value, which may follow spaces. The copy keeps `text` in registers.
LAP_INLINE const char *scan_text(const char *at, lap_str *text, lap_scan_fault *fault) {
  if (LAP_RARELY(*at != '"')) {
    lap_str other = *text;
    at = scan_other_text(at, &other, fault);
    *text = other;
    return at;
  }
  const char *after = lap_scan_string(at, fault);
  if (after) *text = (lap_str){at + 1, (size_t)(after - at - 2)};
  return after;
}

// The ids and the time of an event are most often as long as those of the event before.
typedef struct {
  volatile size_t process, thread, time;
} usual_sizes;

// Returns `at + size`. Since the result is read from `usual`, the processor can go on to the next
// member before it has worked out `size`.
LAP_INLINE const char *past_usual(const char *at, size_t size, volatile size_t *usual) {
  if (LAP_RARELY(size != *usual)) *usual = size;
  return at + *usual;
}

LAP_INLINE const char *scan_start(const char *at, lap_event *event, usual_sizes *usual,
                                  lap_scan_fault *fault) {
  const char *after = scan_time(at, &event->time_ns, &event->time_state, fault);
  return after ? past_usual(at, (size_t)(after - at), &usual->time) : NULL;
}

// An id is most often a few digits.
LAP_INLINE const char *scan_owner(const char *at, lap_str *text, volatile size_t *usual,
                                  lap_scan_fault *fault) {
  const char *after = past_usual(at, (size_t)(lap_scan_digits(at) - at), usual);
  if (LAP_RARELY(after == at || (*after != ',' && *after != '}')))
    return scan_text(at, text, fault);
  *text = (lap_str){at, (size_t)(after - at)};
  return after;
}

LAP_INLINE const char *scan_arguments(const char *at, lap_str *value, lap_scan_fault *fault) {
  const char *after = at + 2;
  if (memcmp(at, "{}", 2) != 0) after = scan_any(at = lap_scan_spaces(at), fault);
  if (after) *value = (lap_str){at, (size_t)(after - at)};
  return after;
}

LAP_INLINE const char *skip_number(const char *at, lap_scan_fault *fault) {
  const char *after = lap_scan_digits(at);
  return LAP_RARELY(after == at || (*after != ',' && *after != '}'))
             ? scan_any(lap_scan_spaces(at), fault)
             : after;
}

// "id2": {"local": ID} or {"global": ID}. The text is known to be valid.
static void read_id2(const char *at, lap_event *event, rare_members *rare) {
  lap_scan_fault fault;
  if (*at != '{') return;
  at = lap_scan_spaces(at + 1);
  if (*at != '"') return;
  event->flags |= LAP_EVENT_HAS_ID | (at[1] == 'l' ? LAP_EVENT_ID_IS_LOCAL : 0);
  at = lap_scan_string(at, &fault);
  if (at) at = lap_scan_colon(at, &fault);
  if (at) scan_text(at, &rare->id, &fault);
}

#define KEY_IS(literal)                                                                            \
  (key.size == sizeof(literal) - 1 && memcmp(key.data, literal, sizeof(literal) - 1) == 0)

// Any member, by its general route. `at` is the key's opening quote.
__attribute__((noinline)) static const char *scan_member(const char *at, lap_event *event,
                                                         common_members *common, rare_members *rare,
                                                         lap_scan_fault *fault) {
  const char *start = lap_scan_string(at, fault);
  if (!start) return NULL;
  lap_str key = {at + 1, (size_t)(start - at - 2)};
  const bool has_escape = *lap_find_quote_or_backslash(key.data) == '\\';
  start = lap_scan_colon(start, fault);
  const char *after = start ? lap_scan_value(start, fault) : NULL;
  if (!after) return NULL;
  lap_text scratch = {0};
  if (has_escape) key = lap_unescape(key, &scratch);
  const lap_str value = {start, (size_t)(after - start)}, text = lap_raw_text(value);
  const char letter = (char)(text.size == 1 ? *text.data : '?');
  if (KEY_IS("id"))
    rare->id = text, event->flags |= LAP_EVENT_HAS_ID;
  else if (KEY_IS("id2"))
    read_id2(start, event, rare);
  else if (KEY_IS("s"))
    event->scope = letter;
  else if (KEY_IS("bp"))
    event->flags |= letter == 'e' ? LAP_EVENT_BINDS_ENCLOSING : 0;
  else if (KEY_IS("scope"))
    rare->id_scope = text;
  else if (KEY_IS("bind_id"))
    rare->bind_id = text;
  else if (KEY_IS("flow_in"))
    event->flags |= *start == 't' ? LAP_EVENT_FLOW_IN : 0;
  else if (KEY_IS("flow_out"))
    event->flags |= *start == 't' ? LAP_EVENT_FLOW_OUT : 0;
  else if (KEY_IS("sf"))
    rare->stack_frame = text, event->flags |= LAP_EVENT_HAS_STACK;
  else if (KEY_IS("ph"))
    event->phase = letter;
  else if (KEY_IS("name"))
    common->name = text;
  else if (KEY_IS("cat"))
    common->category = text;
  else if (KEY_IS("pid"))
    common->process = text;
  else if (KEY_IS("tid"))
    common->thread = text;
  else if (KEY_IS("args"))
    common->arguments = value;
  else if (KEY_IS("ts"))
    event->time_state = (uint8_t)lap_scaled_number(value, 3, &event->time_ns);
  else if (KEY_IS("dur"))
    event->duration_state = (uint8_t)lap_scaled_number(value, 3, &event->duration_ns);
  if (has_escape) lap_text_free(&scratch);
  return after;
}

// Whether the text at `at` starts with a literal of up to 8 bytes.
#define STARTS(literal)                                                                            \
  ((lap_load_word(at) & UINT64_MAX >> (64 - 8 * (sizeof(literal) - 1))) ==                         \
   lap_load_word(literal "\0\0\0\0\0\0\0"))
#define HAS_KEY(key) STARTS("\"" key "\":")
#define VALUE_OF(key) (at + sizeof(key) + 2)
#define HAS_LETTER(key)                                                                            \
  (STARTS("\"" key "\":\"") && VALUE_OF(key)[2] == '"' && VALUE_OF(key)[1] != '"' &&               \
   VALUE_OF(key)[1] != '\\')

// The members that most events have. Each is a test of the text at `at`, and then what takes that
// member.
#define PID HAS_KEY("pid"), scan_owner(VALUE_OF("pid"), &common->process, &usual->process, fault)
#define TID HAS_KEY("tid"), scan_owner(VALUE_OF("tid"), &common->thread, &usual->thread, fault)
#define TS HAS_KEY("ts"), scan_start(VALUE_OF("ts"), event, usual, fault)
#define DUR                                                                                        \
  HAS_KEY("dur"), scan_time(VALUE_OF("dur"), &event->duration_ns, &event->duration_state, fault)
#define PH HAS_LETTER("ph"), (event->phase = VALUE_OF("ph")[1], VALUE_OF("ph") + 3)
#define SCOPE HAS_LETTER("s"), (event->scope = VALUE_OF("s")[1], VALUE_OF("s") + 3)
#define CAT HAS_KEY("cat"), scan_text(VALUE_OF("cat"), &common->category, fault)
#define NAME HAS_KEY("name"), scan_text(VALUE_OF("name"), &common->name, fault)
#define ARGS HAS_KEY("args"), scan_arguments(VALUE_OF("args"), &common->arguments, fault)
#define TTS HAS_KEY("tts"), skip_number(VALUE_OF("tts"), fault)
#define TDUR HAS_KEY("tdur"), skip_number(VALUE_OF("tdur"), fault)
#define ID                                                                                         \
  HAS_KEY("id"), (event->flags |= LAP_EVENT_HAS_ID, scan_text(VALUE_OF("id"), &rare->id, fault))
#define BP STARTS("\"bp\":\"e\""), (event->flags |= LAP_EVENT_BINDS_ENCLOSING, at + 8)

#define RETURN_IF(test, take)                                                                      \
  if (test) return take
#define TRY(member) RETURN_IF(member)

// One member, in any order.
LAP_INLINE const char *scan_common_member(const char *at, lap_event *event, common_members *common,
                                          rare_members *rare, usual_sizes *usual,
                                          lap_scan_fault *fault) {
  switch (at[1]) {
  case 'p':
    TRY(PID);
    TRY(PH);
    break;
  case 't':
    TRY(TID);
    TRY(TS);
    TRY(TTS);
    TRY(TDUR);
    break;
  case 'n': TRY(NAME); break;
  case 'c': TRY(CAT); break;
  case 'd': TRY(DUR); break;
  case 'i': TRY(ID); break;
  case 'b': TRY(BP); break;
  case 'a': TRY(ARGS); break;
  default: break;
  }
  if (LAP_RARELY(*at != '"')) return lap_scan_fail(fault, at, LAP_EXPECTED_KEY);
  common_members copy = *common; // which lets those stay in registers
  at = scan_member(at, event, &copy, rare, fault);
  *common = copy;
  return at;
}

#define TAKE_IF(test, take)                                                                        \
  if (test) {                                                                                      \
    at = take;                                                                                     \
    if (LAP_RARELY(!at) || *at != ',') return at;                                                  \
    at++;                                                                                          \
  }
#define TAKE(member) TAKE_IF(member)

// Takes one member or more. Chromium writes its keys in one of two orders, which many other writers
// copy, and following those needs no search for each key.
LAP_INLINE const char *scan_members(const char *at, bool is_first, lap_event *event,
                                    common_members *common, rare_members *rare, usual_sizes *usual,
                                    lap_scan_fault *fault) {
  if (is_first && at[1] == 'p') {
    TAKE(PID) TAKE(TID) TAKE(TS) TAKE(PH) TAKE(CAT) TAKE(NAME) TAKE(DUR) TAKE(ARGS)
  } else if (is_first && at[1] == 'a') {
    TAKE(ARGS)
    TAKE(BP)
    TAKE(CAT)
    TAKE(DUR)
    TAKE(ID) TAKE(NAME) TAKE(PH) TAKE(PID) TAKE(SCOPE) TAKE(TDUR) TAKE(TID) TAKE(TS) TAKE(TTS)
  }
  return scan_common_member(lap_scan_spaces(at), event, common, rare, usual, fault);
}

static uint64_t hash_of(lap_str text) {
  return lap_hash_bytes(text.data, text.size);
}

static void settle_id(lap_event *event, const rare_members *rare) {
  if (event->flags & (LAP_EVENT_FLOW_IN | LAP_EVENT_FLOW_OUT) &&
      (event->phase == 'X' || event->phase == 'B'))
    event->id = hash_of(rare->bind_id);
  else if (event->phase == 'P' && event->flags & LAP_EVENT_HAS_STACK)
    event->id = hash_of(rare->stack_frame);
  else
    event->id =
        hash_of(rare->id) + (rare->id_scope.size ? lap_hash_mix(1, hash_of(rare->id_scope)) : 0);
}

// The committing thread reads the arguments of counters, metadata and profiles.
LAP_INLINE bool needs_arguments(const lap_event *event, const common_members *common) {
  const unsigned letter = (unsigned)(unsigned char)event->phase - 'A';
  const uint64_t always = 1U << ('C' - 'A') | 1U << ('M' - 'A') | 1U << ('P' - 'A');
  return (always >> (letter & 63) & 1) ||
         (common->name.size == 10 && memcmp(common->name.data, "CpuProfile", 10) == 0) ||
         (event->phase == 'I' && common->name.size == 9 &&
          memcmp(common->name.data, "TimeStamp", 9) == 0);
}

// `at` is the opening brace.
LAP_INLINE const char *scan_event(const char *at, lap_event *event, common_members *common,
                                  usual_sizes *usual, lap_scan_fault *fault) {
  rare_members rare = {0};
  at = lap_scan_spaces(at + 1);
  for (bool is_first = true; *at != '}';) {
    for (;; at++) {
      at = scan_members(at, is_first, event, common, &rare, usual, fault);
      is_first = false;
      if (LAP_RARELY(!at)) return NULL;
      if (*at != ',') break;
    }
    at = lap_scan_spaces(at);
    if (*at == '}') break;
    if (*at != ',') return lap_scan_fail(fault, at, LAP_EXPECTED_MEMBER_END);
    at = lap_scan_spaces(at + 1);
    if (*at == '}') return lap_scan_fail(fault, at, LAP_EXPECTED_KEY);
  }
  if (event->flags) settle_id(event, &rare);
  return at + 1;
}

// Once a table is too large for the cache, the sites of the latest events are looked up together,
// so that their misses overlap.
enum { MOST_CACHED_PAIRS = 4096 };
typedef struct {
  uint32_t count;
  struct {
    lap_str name, category;
    uint64_t hash;
  } sites[32];
} waiting_sites;

static bool find_sites(lap_block *block, waiting_sites *waiting) {
  lap_pair_table *table = block->pairs;
  const uint32_t count = waiting->count, first = block->batch->events.count - count;
  for (uint32_t i = 0; i < count; i++) {
    const uintptr_t likely = (uintptr_t)table->slots[waiting->sites[i].hash & table->mask].pair;
    for (size_t at = 0; at <= 128; at += 64)
      __builtin_prefetch(
          (const void *)(likely + at)); // NOLINT(performance-no-int-to-ptr): it may be null
  }
  waiting->count = 0;
  for (uint32_t i = 0; i < count; i++) {
    lap_pair *site = find_pair(table, waiting->sites[i].name, waiting->sites[i].category,
                               waiting->sites[i].hash);
    block->batch->events.items[first + i].site = site;
    if (LAP_RARELY(!site)) {
      block->batch->events.count = first;
      return false;
    }
  }
  return true;
}

LAP_INLINE bool keep_event(lap_block *block, lap_event *event, const common_members *common,
                           waiting_sites *waiting) {
  lap_event_batch *batch = block->batch;
  event->thread = find_thread(block->pairs, common->process, common->thread);
  if ((block->keeps_arguments || needs_arguments(event, common)) && common->arguments.size > 2) {
    event->arguments_offset = (uint32_t)batch->arguments.size;
    event->arguments_size = (uint32_t)common->arguments.size;
    lap_text_append(&batch->arguments, common->arguments);
    if (batch->arguments.failed) return false;
  }
  if (LAP_RARELY(!event->thread)) return false;
  const uint64_t hash = hash_pair(common->name, common->category);
  if (block->pairs->count < MOST_CACHED_PAIRS) {
    event->site = find_pair(block->pairs, common->name, common->category, hash);
    batch->events.count += event->site != NULL;
    return event->site;
  }
  __builtin_prefetch(&block->pairs->slots[hash & block->pairs->mask]);
  waiting->sites[waiting->count].name = common->name;
  waiting->sites[waiting->count].category = common->category;
  waiting->sites[waiting->count].hash = hash;
  batch->events.count++;
  return ++waiting->count < LAP_COUNT_OF(waiting->sites) || find_sites(block, waiting);
}

// Keeps the damaged event from `block->stop` to `next` if it can be repaired, and else a record of
// the damage. False if memory runs out.
static bool keep_damaged(lap_block *block, const char *next, waiting_sites *waiting) {
  lap_event_batch *batch = block->batch;
  lap_event *event = &batch->events.items[batch->events.count];
  const lap_str none = {NO_TEXT, 0};
  common_members common = {none, none, none, none, none};
  lap_text repaired = {0};
  lap_scan_fault fault;
  *event = (lap_event){0};
  const char *after =
      *block->stop == '{' && lap_repair_backslashes(
                                 (lap_str){block->stop, (size_t)(next - block->stop)}, &repaired)
          ? scan_event(repaired.data, event, &common, &(usual_sizes){0}, &fault)
          : NULL;
  const char *end = lap_text_c_string(&repaired) + repaired.size;
  if (after && after <= end && lap_scan_spaces(after + (*after == ',')) >= end) {
    batch->repaired_count++;
  } else {
    *event = (lap_event){.id = block->offset + (uint64_t)(block->fault.at - block->text),
                         .flags = LAP_EVENT_IS_DAMAGED};
    common = (common_members){none, none, none, none, none};
    if (!batch->first_cause) batch->first_cause = lap_likely_cause(block->stop, block->fault);
  }
  const bool has_memory = !repaired.has_ever_failed && keep_event(block, event, &common, waiting) &&
                          find_sites(block, waiting);
  lap_text_free(&repaired);
  return has_memory;
}

// Gets past the fault in the item at `block->stop`. Returns LAP_BLOCK_AT_EVENT if parsing can go on
// at `*next`. NULs up to the end of a file are a cut, and too deep nesting is a limit.
__attribute__((noinline)) static lap_block_end recover(lap_block *block, const char **next,
                                                       waiting_sites *waiting) {
  const lap_scan_fault fault = block->fault;
  if (fault.at >= block->end) return LAP_BLOCK_NEEDS_MORE;
  if (!block->recovers || strcmp(fault.cause, LAP_TOO_DEEP) == 0) return LAP_BLOCK_DAMAGED;
  const bool is_spare_comma = *block->stop == ',';
  *next = is_spare_comma ? lap_scan_spaces(block->stop + 1)
                         : lap_skip_damaged_event(block->stop, block->end, block->is_last);
  if (!block->is_last && (!*next || *next >= block->end)) return LAP_BLOCK_NEEDS_MORE;
  if (!*next && !*fault.at) return LAP_BLOCK_DAMAGED;
  if (!*next) *next = block->end;
  return is_spare_comma || keep_damaged(block, *next, waiting) ? LAP_BLOCK_AT_EVENT
                                                               : LAP_BLOCK_NO_MEMORY;
}

// A stray brace can close an event early, which shows in what follows it.
static const char *check_item_end(const char *at, lap_scan_fault *fault) {
  const char *next = lap_scan_spaces(at);
  return strchr(",]{[", *next) ? at
                               : lap_scan_fail(fault, next, "expected ',' or ']' after an event");
}

LAP_INLINE lap_block_end parse_events(lap_block *block, const char *at, waiting_sites *waiting) {
  lap_event_batch *batch = block->batch;
  lap_scan_fault *fault = &block->fault;
  usual_sizes usual = {0};
  for (;;) {
    block->stop = at;
    if (LAP_RARELY(at >= block->end))
      return block->is_last ? LAP_BLOCK_AT_END : LAP_BLOCK_NEEDS_MORE;
    if (LAP_RARELY(*at == ']')) return LAP_BLOCK_AT_END;
    if (LAP_RARELY(at >= block->limit)) return LAP_BLOCK_AT_EVENT;
    if (LAP_RARELY(!LAP_RESERVE(batch->events, batch->events.count + 1)))
      return LAP_BLOCK_NO_MEMORY;
    lap_event *event = &batch->events.items[batch->events.count];
    *event = (lap_event){0};
    const lap_str none = {NO_TEXT, 0};
    common_members common = {none, none, none, none, none};
    at = *at == '{' ? scan_event(at, event, &common, &usual, fault) : scan_any(at, fault);
    if (at && LAP_RARELY(*at != ',') && at < block->end) at = check_item_end(at, fault);
    if (LAP_RARELY(!at)) {
      const char *next = NULL;
      const lap_block_end end = recover(block, &next, waiting);
      if (end != LAP_BLOCK_AT_EVENT) return end;
      at = next;
      continue;
    }
    if (LAP_RARELY(at > block->end)) return LAP_BLOCK_NEEDS_MORE;

    at = lap_scan_spaces(at);
    if (*at == ',') at = lap_scan_spaces(at + 1 + (at[1] == '\n'));
    if (LAP_RARELY(at >= block->end && !block->is_last)) return LAP_BLOCK_NEEDS_MORE;
    if (LAP_RARELY(!keep_event(block, event, &common, waiting))) return LAP_BLOCK_NO_MEMORY;
  }
}

static inline lap_block_end parse_block(lap_block *block, const char *at) {
  waiting_sites waiting;
  waiting.count = 0;
  const lap_block_end end = parse_events(block, at, &waiting);
  return find_sites(block, &waiting) ? end : LAP_BLOCK_NO_MEMORY;
}

#endif
