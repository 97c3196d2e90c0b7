// Turns an event's debug annotations, source location and log message into JSON arguments.
#include "base/json_value.h"
#include "engine/import/perfetto/state.h"
#include "engine/import/real_text.h"

#include <math.h>

enum { MOST_DEPTH = 64 };

static void put_double(lap_json_writer *json, uint64_t bits) {
  lap_json_put_raw(json, NULL, LAP_STR(""));
  if (isfinite(lap_proto_double(bits)))
    lap_put_real(json->out, (int64_t)bits);
  else
    lap_text_put(json->out, "null");
}

static void put_unsigned(pf_parser *parser, lap_json_writer *json, uint64_t value,
                         bool is_pointer) {
  lap_text_truncate(&parser->scratch, 0);
  lap_text_printf(&parser->scratch, is_pointer ? "\"0x%llx\"" : "%llu", (unsigned long long)value);
  lap_json_put_raw(json, NULL, lap_text_view(&parser->scratch));
}

// The older form of a value that nests.
static void put_nested(lap_json_writer *json, lap_str message, int depth) {
  enum { TYPE = 1, KEY, MEMBER, ITEM, INT, DOUBLE, BOOL, TEXT };
  const uint64_t type = depth < MOST_DEPTH ? lap_proto_get(message, TYPE).value : 0;
  lap_proto keys = lap_proto_of(message), last = {0};
  if (type) (type == 1 ? lap_json_open_object : lap_json_open_array)(json, NULL);
  LAP_EACH_FIELD(field, message) {
    if (field.number >= INT && field.number <= TEXT) last = field;
    if (!type || field.number != (type == 1 ? MEMBER : ITEM)) continue;
    while (type == 1 && lap_proto_next(&keys) && keys.number != KEY) continue;
    if (type == 1) lap_json_put_key(json, keys.bytes);
    put_nested(json, field.bytes, depth + 1);
  }
  if (type)
    (type == 1 ? lap_json_close_object : lap_json_close_array)(json);
  else if (last.number == INT)
    lap_json_put_int(json, NULL, (int64_t)last.value);
  else if (last.number == DOUBLE)
    put_double(json, last.value);
  else if (last.number == BOOL)
    lap_json_put_bool(json, NULL, last.value);
  else
    lap_json_put_str(json, NULL, last.bytes);
}

static void put_member(pf_parser *parser, lap_json_writer *json, lap_str annotation, int depth);

// Interned texts can make the JSON far longer than the packet, so the memory limit is checked here.
static void put_value(pf_parser *parser, lap_json_writer *json, lap_str annotation, int depth) {
  lap_proto value = {0};
  if (json->out->size > parser->builder->room_bytes / 2)
    lap_builder_charge(parser->builder, UINT64_MAX);
  LAP_EACH_FIELD(field, annotation)
  if (field.number != PF_ARGUMENT_NAME_ID && field.number != PF_ARGUMENT_NAME) value = field;
  switch (depth < MOST_DEPTH && !parser->builder->failed ? value.number : 0) {
  case PF_ARGUMENT_BOOL: lap_json_put_bool(json, NULL, value.value); break;
  case PF_ARGUMENT_UINT:
  case PF_ARGUMENT_POINTER:
    put_unsigned(parser, json, value.value, value.number == PF_ARGUMENT_POINTER);
    break;
  case PF_ARGUMENT_INT: lap_json_put_int(json, NULL, (int64_t)value.value); break;
  case PF_ARGUMENT_DOUBLE: put_double(json, value.value); break;
  case PF_ARGUMENT_TEXT: lap_json_put_str(json, NULL, value.bytes); break;
  case PF_ARGUMENT_TEXT_ID:
    lap_json_put_str(
        json, NULL,
        pf_text(parser, pf_interned_text(parser, PF_INTERNED_ARGUMENT_TEXT, value.value)));
    break;
  case PF_ARGUMENT_NESTED: put_nested(json, value.bytes, depth); break;
  case PF_ARGUMENT_JSON:
    (lap_json_parse(value.bytes, &(lap_json_value){0}, &(lap_json_fault){0})
         ? lap_json_put_raw
         : lap_json_put_str)(json, NULL, value.bytes);
    break;
  case PF_ARGUMENT_MEMBER:
    lap_json_open_object(json, NULL);
    LAP_EACH_FIELD(field, annotation)
    if (field.number == PF_ARGUMENT_MEMBER) put_member(parser, json, field.bytes, depth + 1);
    lap_json_close_object(json);
    break;
  case PF_ARGUMENT_ITEM:
    lap_json_open_array(json, NULL);
    LAP_EACH_FIELD(field, annotation)
    if (field.number == PF_ARGUMENT_ITEM) put_value(parser, json, field.bytes, depth + 1);
    lap_json_close_array(json);
    break;
  default: lap_json_put_null(json, NULL);
  }
}

static void put_member(pf_parser *parser, lap_json_writer *json, lap_str annotation, int depth) {
  const uint64_t name_id = lap_proto_get(annotation, PF_ARGUMENT_NAME_ID).value;
  if (parser->builder->failed) return;
  lap_json_put_key(
      json, name_id ? pf_text(parser, pf_interned_text(parser, PF_INTERNED_ARGUMENT_NAME, name_id))
                    : lap_proto_get(annotation, PF_ARGUMENT_NAME).bytes);
  put_value(parser, json, annotation, depth);
}

// The keys are those that Chrome JSON has for the same facts.
static void put_source(lap_json_writer *json, lap_str file, lap_str function) {
  if (file.size) lap_json_put_str(json, "src_file", file);
  if (function.size) lap_json_put_str(json, "src_func", function);
}

lap_str pf_arguments_json(pf_parser *parser, lap_str event) {
  enum { SOURCE_ID = 1, LOG_BODY_ID };
  lap_json_writer json = {.out = &parser->json};
  uint64_t source_id = 0, body_id = 0;
  lap_text_truncate(json.out, 0);
  lap_json_open_object(&json, NULL);
  LAP_EACH_FIELD(field, event) {
    if (field.number == PF_EVENT_ARGUMENT) put_member(parser, &json, field.bytes, 0);
    if (field.number == PF_EVENT_SOURCE)
      put_source(&json, lap_proto_get(field.bytes, PF_SOURCE_FILE).bytes,
                 lap_proto_get(field.bytes, PF_SOURCE_FUNCTION).bytes);
    if (field.number == PF_EVENT_SOURCE_ID) source_id = field.value;
    if (field.number == PF_EVENT_TASK || field.number == PF_EVENT_LOG)
      source_id = lap_proto_get(field.bytes, SOURCE_ID).value;
    if (field.number == PF_EVENT_LOG) body_id = lap_proto_get(field.bytes, LOG_BODY_ID).value;
  }
  const pf_interned *source = pf_find_interned(parser, PF_INTERNED_SOURCE, source_id);
  if (source)
    put_source(&json, pf_text(parser, source->text), pf_text(parser, source->second_text));
  if (body_id)
    lap_json_put_str(&json, "message",
                     pf_text(parser, pf_interned_text(parser, PF_INTERNED_LOG_BODY, body_id)));
  const bool has_any = json.needs_comma;
  lap_json_close_object(&json);
  return has_any ? lap_text_view(json.out) : LAP_STR("");
}
