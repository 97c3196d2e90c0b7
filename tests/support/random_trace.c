#include "support/random_trace.h"

// In the order of their labels.
static const char *const NAMES[][3] = {{"a", "\"a\"", "\"\\u0061\""},
                                       {"b\"},{\"ph\":\"X\\", "\"b\\\"},{\\\"ph\\\":\\\"X\\\\\"",
                                        "\"b\\u0022},{\\\"ph\\\":\\\"X\\u005c\""},
                                       {"long_name_that_takes_more_than_one_vector_1",
                                        "\"long_name_that_takes_more_than_one_vector_1\"",
                                        "\"long_name_that_takes_more_than_one_vector_1\""},
                                       {"long_name_that_takes_more_than_one_vector_2",
                                        "\"long_name_that_takes_more_than_one_vector_2\"",
                                        "\"long_name_that_takes_more_than_one_vector_2\""},
                                       {"é😀", "\"é😀\"", "\"\\u00e9\\ud83d\\ude00\""}};
static const char *const THREADS[][2] = {
    {"7", "\"7\""}, {"\"stream 12345\"", "\"stream\\u002012345\""}, {"-1", "\"-1\""}};
// Several hold what looks like the start of an event, to mislead a block's guess.
static const char *const ARGUMENTS[] = {
    "{}", "{\"x\":[1,-2.5e3,true,null,{\"y\":\"\\\\\"}],\"z\":NaN}",
    "{\"e\":[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":9},{\"ph\":\"X\",\"name\":\"a\",\"ts\":"
    "2,\"dur\":9},\n{\"ph\":\"B\",\"ts\":3}]}",
    "{\"s\":\"},{\\\"ph\\\":\\\"X\\\"},{}],\"}", "[{},{},{}]"};
static const char *const SPACES[] = {"", "", "", " ", "\r\n\t "};

typedef struct {
  char phase;
  uint32_t name, thread;
  int64_t start_ns, duration_ns, self_ns; // a duration below 0 is no span
} event;

#define PICK(seed, choices) (choices)[random_below(seed, LAP_COUNT_OF(choices))]

static void put_time(lap_text *out, uint64_t *seed, int64_t time_ns) {
  const long long whole = time_ns / 1000, part = time_ns % 1000, less = time_ns - 1;
  switch (time_ns ? random_below(seed, 6) : 5) {
  case 0: lap_text_printf(out, "%llde-3", (long long)time_ns); break;
  case 1: lap_text_printf(out, "\"%lld.%03lld\"", whole, part); break;
  case 2: lap_text_printf(out, "%lld.%03lld4999999999999999999", whole, part); break;
  case 3: lap_text_printf(out, "%lld.%03lld5", less / 1000, less % 1000); break;
  default:
    part % 100 ? lap_text_printf(out, "%lld.%03lld", whole, part)
    : part     ? lap_text_printf(out, "%lld.%lld", whole, part / 100)
               : lap_text_printf(out, "%lld", whole);
  }
}

static void put_event(lap_text *out, uint64_t *seed, const event *each) {
  static const char *const KEYS[][2] = {{"ph", "p\\u0068"},   {"name", "name"}, {"ts", "ts"},
                                        {"dur", "\\u0064ur"}, {"tid", "tid"},   {"args", "args"},
                                        {"id", "tts"}};
  const uint32_t count = LAP_COUNT_OF(KEYS), first = random_below(seed, count),
                 step = 1 + random_below(seed, count - 1);
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t member = (first + i * step) % count;
    lap_text_printf(out, "%c%s", i ? ',' : '{', PICK(seed, SPACES));
    lap_text_printf(out, "\"%s\"", KEYS[member][random_below(seed, 8) == 0]);
    lap_text_printf(out, "%s:", PICK(seed, SPACES));
    lap_text_put(out, PICK(seed, SPACES));
    if (member == 0) lap_text_printf(out, "\"%c\"", each->phase);
    if (member == 1) lap_text_put(out, NAMES[each->name][1 + random_below(seed, 2)]);
    if (member == 2 || member == 3)
      put_time(out, seed, member == 2 ? each->start_ns : each->duration_ns);
    if (member == 4) lap_text_put(out, THREADS[each->thread][random_below(seed, 2)]);
    if (member == 5) lap_text_put(out, PICK(seed, ARGUMENTS));
    if (member == 6) lap_text_printf(out, "%u", random_below(seed, 3));
    lap_text_put(out, PICK(seed, SPACES));
  }
  lap_text_put_char(out, '}');
}

static bool is_earlier(const event *a, const event *b) {
  return a->start_ns < b->start_ns || (a->start_ns == b->start_ns && a < b);
}

static bool is_outer(const event *a, const event *b) {
  return a->start_ns == b->start_ns && a->duration_ns != b->duration_ns
             ? a->duration_ns > b->duration_ns
             : is_earlier(a, b);
}

static void pair_plainly(event *events, event *end) {
  for (event *each = events; each < end; each++)
    if (each->phase != 'X') each->duration_ns = -1;
  for (;;) {
    event *closer = NULL, *opener = NULL;
    for (event *each = events; each < end; each++)
      if (each->phase == 'E' && (!closer || is_earlier(each, closer))) closer = each;
    if (!closer) return;
    for (event *each = events; each < end; each++)
      if (each->phase == 'B' && each->duration_ns < 0 && each->thread == closer->thread &&
          is_earlier(each, closer) && (!opener || is_earlier(opener, each)))
        opener = each;
    if (opener) opener->duration_ns = closer->start_ns - opener->start_ns;
    closer->phase = '-';
  }
}

static void total_plainly(event *events, event *end, lap_text *totals) {
  for (event *each = events; each < end; each++) each->self_ns = each->duration_ns;
  for (event *child = events; child < end; child++) {
    event *parent = NULL;
    for (event *each = events; each < end && child->duration_ns > 0; each++)
      if (each->thread == child->thread && is_outer(each, child) &&
          each->start_ns + each->duration_ns >= child->start_ns + child->duration_ns &&
          (!parent || is_outer(parent, each)))
        parent = each;
    if (parent) parent->self_ns -= child->duration_ns;
  }
  for (uint32_t name = 0; name < LAP_COUNT_OF(NAMES); name++) {
    long long count = 0, sum_ns = 0, self_ns = 0;
    for (const event *each = events; each < end; each++)
      if (each->name == name && each->duration_ns >= 0)
        count++, sum_ns += each->duration_ns, self_ns += LAP_MAX(each->self_ns, 0);
    if (count)
      lap_text_printf(totals, "%s%s %lld %lld %lld", totals->size ? "; " : "", NAMES[name][0],
                      count, sum_ns, self_ns);
  }
}

random_trace make_random_trace(uint64_t seed, uint32_t event_count) {
  static const char *const LAYOUTS[][3] = {
      {"{\"before\":[{},{}],\"traceEvents\":[", ",",
       "],\"after\":[{\"ph\":\"X\"},{\"ph\":\"X\",\"ts\":0,\"dur\":1}]}"},
      {"\xEF\xBB\xBF[\r\n", ",\r\n", "]"},
      {" [", " , ", ","},
      {"", "\n", "\n"}};
  // No double holds the last epoch, so its times are never taken for rounded ones.
  static const int64_t EPOCHS_NS[] = {0, 1000000, INT64_C(1790000000000000001)},
                       STEPS_NS[] = {1, 100, 1000, 987654321};
  const char *const *layout = LAYOUTS[seed % LAP_COUNT_OF(LAYOUTS)];
  const int64_t epoch_ns = PICK(&seed, EPOCHS_NS), step_ns = PICK(&seed, STEPS_NS);
  random_trace trace = {0};
  event *events = calloc(event_count, sizeof *events);
  lap_text_put(&trace.text, layout[0]);
  for (uint32_t i = 0; i < event_count; i++) {
    event *each = &events[i];
    each->phase = "XXXXBBEEbeCIs"[random_below(&seed, 13)];
    each->name = random_below(&seed, LAP_COUNT_OF(NAMES));
    each->thread = random_below(&seed, LAP_COUNT_OF(THREADS));
    each->start_ns = epoch_ns + random_below(&seed, event_count) * step_ns;
    each->duration_ns = random_below(&seed, 1 + random_below(&seed, event_count)) * step_ns;
    lap_text_put(&trace.text, i ? layout[1] : "");
    put_event(&trace.text, &seed, each);
    if (each->phase == 'X') assert_true(LAP_APPEND(trace.complete_ends, trace.text.size));
  }
  lap_text_put(&trace.text, layout[2]);
  pair_plainly(events, events + event_count);
  total_plainly(events, events + event_count, &trace.totals);
  free(events);
  return trace;
}

void free_random_trace(random_trace *trace) {
  lap_text_free(&trace->text);
  lap_text_free(&trace->totals);
  LAP_RELEASE(trace->complete_ends);
}
