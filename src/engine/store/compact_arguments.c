#include "engine/store/compact_arguments.h"

#include "base/decimal.h"
#include "base/varint.h"
#include "base/words.h"

// This stands for a number in a template. JSON cannot have it.
enum { BLANK = 1 };
enum { MOST_DIGITS = 18 };

// Takes the digits that print as their value again. Returns the place after them.
static const char *take_number(const char *at, const char *end, uint64_t *value) {
  const char *const last = at + LAP_MIN(end - at, at < end && *at == '0' ? 1 : MOST_DIGITS);
  for (*value = 0; at < last && lap_is_digit(*at); at++)
    *value = *value * 10 + (uint8_t)(*at - '0');
  return at;
}

static lap_string_id make_template(lap_strings *templates, lap_str json) {
  lap_text text = {0};
  for (const char *at = json.data, *const end = at + json.size; at < end;) {
    const char c = *at++;
    lap_text_put_char(&text, c);
    const char *after = c == ':' ? take_number(at, end, &(uint64_t){0}) : at;
    if (after > at) lap_text_put_char(&text, BLANK);
    at = after;
  }
  const lap_string_id id = text.failed ? 0 : lap_strings_intern(templates, lap_text_view(&text));
  lap_text_free(&text);
  return id;
}

// Writes the record at `out`, and returns its end. NULL if the template does not fit.
static char *put_record(char *out, const lap_strings *templates, lap_string_id id, lap_str json) {
  const char *at = json.data, *const end = at + json.size;
  out = lap_varint_put(out, id);
  for (lap_str rest = lap_strings_get(templates, id);;) {
    const char *blank = memchr(rest.data, BLANK, rest.size);
    const size_t size = blank ? (size_t)(blank - rest.data) : rest.size;
    if ((size_t)(end - at) < size || memcmp(at, rest.data, size) != 0) return NULL;
    if (!blank) return at + size == end ? out : NULL;
    uint64_t value;
    const char *digits = at + size;
    at = take_number(digits, end, &value);
    if (at == digits) return NULL;
    out = lap_varint_put(out, value);
    rest = lap_str_from(rest, size + 1);
  }
}

bool lap_compact_arguments_add(lap_compact_arguments *all, lap_str json, lap_string_id *likely) {
  // A number takes no more bytes than its digits.
  char *const room = all->records.size <= UINT32_MAX
                         ? lap_text_reserve(&all->records, json.size + LAP_MOST_VARINT_BYTES)
                         : NULL;
  if (!room) return false;
  const char *end = put_record(room, &all->templates, *likely, json);
  if (!end) {
    *likely = make_template(&all->templates, json);
    end = put_record(room, &all->templates, *likely, json);
  }
  if (!end || !LAP_APPEND(all->offsets, (uint32_t)all->records.size)) return false;
  lap_text_commit(&all->records, (size_t)(end - room));
  return true;
}

void lap_compact_arguments_get(const lap_compact_arguments *all, uint32_t index, lap_text *out) {
  const char *at = all->records.data + all->offsets.items[index];
  lap_str rest = lap_strings_get(&all->templates, (lap_string_id)lap_varint_take(&at));
  lap_text_clear(out);
  for (const char *blank; (blank = memchr(rest.data, BLANK, rest.size));) {
    const size_t size = (size_t)(blank - rest.data);
    lap_text_append(out, (lap_str){rest.data, size});
    lap_decimal_append(out, (int64_t)lap_varint_take(&at), 0);
    rest = lap_str_from(rest, size + 1);
  }
  lap_text_append(out, rest);
}

void lap_compact_arguments_free(lap_compact_arguments *all) {
  lap_strings_free(&all->templates);
  lap_text_free(&all->records);
  LAP_RELEASE(all->offsets);
}
