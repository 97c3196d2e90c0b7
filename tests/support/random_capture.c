#include "support/random_capture.h"

// In these, # stands for any number, $ for a small one, and @ for the number of the row's shape.
static const char *const FRAME_MEMBERS[] = {
    "'budget_ms':#,'partial':false,'idle_ms':#",
    "'markers':['load @','caf\\u00e9 \\'1\\\\',$],'still_count':$",
    "'counters':{'draws':#,'n@':#,'none':null}",
    "'cpu_ms':#,'cpu':{'update @':{'ms':#,'calls':$},'draw':{ 'ms' : # }}",
    "'spans':[{'name':'update','thread':$,'start_ns':#,'duration_ns':#},"
    "{'name':'job:1 @','thread':'pool @','start_ns':#,'duration_ns':#}]",
    "'render_passes':[{'viewport_id':$,'width':#,'cpu':{'ms':#},'gpu':{'ms':#}}]",
    "'gpu':{'status':'complete','busy_ms':#,'commands':[{'name':'a @','group':'g @',"
    "'kind':'render','begin_ns':$,'end_ns':#,'own_ns':#,'shares':[{'name':'s @','own_ns':#,"
    "'triangles':#}]},{'name':'t:007','pass':'p @','device':$,'begin_ns':#,'end_ns':#},{}],"
    "'submit_ns':[#,#],'submit_commands':[$]}",
    "'evidence':[{'kind':'script','in':'task','name':'f@','place':'a.js:@','inner':'i@','ms':#}]"};
static const char *const OTHER_ROWS[] = {
    "{'type':'run','budget_ms':#}",
    "{'type':'segment','segment':$,'url':'page @'}",
    "{'type':'gap','segment':$,'frames':1,'start_usec':$,'end_usec':#}",
    "{'type':'capture_end','frames':#}",
    "{'type':'frame','engine_frame':#}",
    "{'type':'frame',\r'frame_ms':#}",
    "{'type':'frame','frame_ms':0#}",
    "  {'type':'frame','frame_ms':#} ",
    ""};

static void put_number(lap_text *out, uint64_t *seed) {
  static const char *const FORMS[] = {"%u",   "%u",    "%u.%u", "%u.00000%u",       "%u%09u",
                                      "-%u",  "%ue-2", "0.%u",  "%u%09u.123456789", "%u.%uE+1",
                                      "%u.0", "0",     "-0",    "%u%09u999"};
  lap_text_printf(out, FORMS[random_below(seed, LAP_COUNT_OF(FORMS))],
                  1 + random_below(seed, 1U << random_below(seed, 30)),
                  random_below(seed, 1000000));
}

static void put_filled(lap_text *out, uint64_t *seed, const char *form, uint32_t shape) {
  for (; *form; form++)
    if (*form == '#')
      put_number(out, seed);
    else if (*form == '$' || *form == '@')
      lap_text_printf(out, "%u", *form == '$' ? random_below(seed, 3) : shape);
    else
      lap_text_put_char(out, (char)(*form == '\'' ? '"' : *form));
}

void put_random_frame(lap_text *out, uint64_t *seed, uint32_t shape) {
  put_filled(out, seed, "{'type':'frame','segment':$,'engine_frame':#,'start_usec':#,'frame_ms':#",
             shape);
  uint64_t choices = shape;
  for (size_t i = 0; i < LAP_COUNT_OF(FRAME_MEMBERS); i++) {
    if (!random_below(&choices, 3)) continue;
    lap_text_put_char(out, ',');
    put_filled(out, seed, FRAME_MEMBERS[i], shape);
  }
  lap_text_put_char(out, '}');
}

void put_random_capture(lap_text *out, uint64_t seed, uint32_t row_count) {
  static const char *const ENDS[] = {"\r\n", "\r", "\n"};
  const uint32_t most_shapes = 2U << seed % 8, shape_count = 1 + random_below(&seed, most_shapes);
  lap_text_put(out, "{\"type\":\"run\"}");
  for (uint32_t i = 0; i < row_count; i++) {
    const uint32_t end = random_below(&seed, 12);
    lap_text_put(out, ENDS[LAP_MIN(end, 2)]);
    if (random_below(&seed, 6))
      put_random_frame(out, &seed, random_below(&seed, shape_count));
    else
      put_filled(out, &seed, OTHER_ROWS[random_below(&seed, LAP_COUNT_OF(OTHER_ROWS))], i);
  }
}
