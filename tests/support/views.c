#include "support/views.h"

#include "viewer/answers/state.h"

static lap_text reply;

lap_viewed_trace view_text(lap_str text, lap_view_options options) {
  lap_viewed_trace viewed = {0};
  lap_error error = {0};
  if (!lap_viewed_trace_open(&viewed, &(lap_view_source){.path = "test", .content = text},
                             &error) ||
      !lap_viewed_trace_index(&viewed, options, &error))
    fail_msg("%s", error.message);
  return viewed;
}

lap_viewed_trace view_quoted(const char *quoted) {
  return view_text(unquote(quoted), (lap_view_options){0});
}

static uint32_t json_bytes(void) {
  uint32_t size;
  memcpy(&size, reply.data, sizeof size);
  return size;
}

lap_json_value ask_view(lap_view *view, const char *format, ...) {
  lap_text request = {0};
  va_list arguments;
  va_start(arguments, format);
  lap_text_vprintf(&request, format, arguments);
  va_end(arguments);
  lap_view_answer(view, unquote(lap_text_c_string(&request)), &reply);
  lap_text_free(&request);
  return parse_json((lap_str){reply.data + sizeof(uint32_t), json_bytes()});
}

lap_str reply_words(void) {
  const size_t offset = sizeof(uint32_t) + json_bytes();
  return (lap_str){reply.data + offset, reply.size - offset};
}

lap_str listed(lap_json_value from, const char *path, const char *keys) {
  static lap_text list, key, scratch;
  lap_text_clear(&list);
  lap_json_iterator items = lap_json_items(json_at(from, path));
  for (lap_json_value item; lap_json_next_item(&items, &item);)
    for (const char *at = keys; *at; at += key.size + (at[key.size] == ' ')) {
      lap_text_set(&key, (lap_str){at, strcspn(at, " ")});
      const lap_json_value member = json_at(item, key.data);
      lap_text_put(&list, at != keys ? " " : list.size ? "; " : "");
      lap_text_append(&list, member.type == LAP_JSON_STRING ? lap_json_str(member, &scratch)
                                                            : member.source);
    }
  return lap_text_view(&list);
}

long long id_of(const char *label) {
  return lap_label_id(lap_str_of(label));
}
