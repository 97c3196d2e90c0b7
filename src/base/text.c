#include "base/text.h"

#include "base/array.h"

#include <stdio.h>
#include <stdlib.h>

bool lap_str_starts_with(lap_str str, const char *prefix) {
  const size_t size = strlen(prefix);
  return str.size >= size && lap_str_equal((lap_str){str.data, size}, (lap_str){prefix, size});
}

int lap_str_compare(lap_str a, lap_str b) {
  const size_t shared = a.size < b.size ? a.size : b.size;
  const int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

void lap_text_free(lap_text *text) {
  free(text->data);
  *text = (lap_text){0};
}

void lap_text_truncate(lap_text *text, size_t size) {
  text->size = size;
  if (text->data) text->data[size] = '\0';
}

void lap_text_clear(lap_text *text) {
  lap_text_truncate(text, 0);
  text->failed = false;
}

char *lap_text_reserve(lap_text *text, size_t size) {
  if (text->failed) return NULL;
  if (text->data && size < text->capacity - text->size) return text->data + text->size;
  const size_t capacity = (text->size + size) * 2 + 32;
  char *data = size < SIZE_MAX / 4 && text->size < SIZE_MAX / 8
                   ? lap_counted(realloc(text->data, capacity))
                   : NULL;
  if (!data) {
    text->failed = text->has_ever_failed = true;
    return NULL;
  }
  text->data = data;
  text->capacity = capacity;
  data[text->size] = '\0';
  return data + text->size;
}

void lap_text_commit(lap_text *text, size_t size) {
  lap_text_truncate(text, text->size + size);
}

void lap_text_append(lap_text *text, lap_str str) {
  char *room = lap_text_reserve(text, str.size);
  if (!room || str.size == 0) return;
  memcpy(room, str.data, str.size);
  lap_text_commit(text, str.size);
}

void lap_text_put(lap_text *text, const char *c_string) {
  lap_text_append(text, lap_str_of(c_string));
}

void lap_text_put_char(lap_text *text, char c) {
  lap_text_append(text, (lap_str){&c, 1});
}

void lap_text_repeat(lap_text *text, const char *c_string, size_t times) {
  while (times--) lap_text_put(text, c_string);
}

void lap_text_set(lap_text *text, lap_str str) {
  lap_text_clear(text);
  lap_text_append(text, str);
}

void lap_text_vprintf(lap_text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const int size = vsnprintf(NULL, 0, format, again);
  va_end(again);
  char *room = size > 0 ? lap_text_reserve(text, (size_t)size) : NULL;
  if (!room) return;
  vsnprintf(room, (size_t)size + 1, format, arguments);
  lap_text_commit(text, (size_t)size);
}

void lap_text_printf(lap_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lap_text_vprintf(text, format, arguments);
  va_end(arguments);
}

bool lap_str_contains(lap_str str, const char *part) {
  for (size_t at = 0; at < str.size; at++)
    if (str.data[at] == *part && lap_str_starts_with((lap_str){str.data + at, str.size - at}, part))
      return true;
  return !*part;
}
