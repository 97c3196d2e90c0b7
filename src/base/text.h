// String views and a growing text buffer. Text is UTF-8 unless a function says otherwise.
#ifndef LAP_BASE_TEXT_H
#define LAP_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__MINGW32__) && !defined(__clang__)
// There plain `printf` means Microsoft's formats, which the build does not use.
#define LAP_PRINTF(format_index, first_index)                                                      \
  __attribute__((format(gnu_printf, format_index, first_index)))
#else
#define LAP_PRINTF(format_index, first_index)                                                      \
  __attribute__((format(printf, format_index, first_index)))
#endif

// Borrowed bytes; not NUL-terminated.
typedef struct {
  const char *data;
  size_t size;
} lap_str;

#define LAP_STR(literal) ((lap_str){"" literal, sizeof(literal) - 1})
// The two arguments of a "%.*s".
#define LAP_STR_ARGS(str) (int)(str).size, (str).size ? (str).data : ""

static inline lap_str lap_str_of(const char *text) {
  return (lap_str){text, strlen(text)};
}

static inline bool lap_str_equal(lap_str a, lap_str b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool lap_str_is(lap_str str, const char *text) {
  return lap_str_equal(str, lap_str_of(text));
}

static inline bool lap_is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool lap_str_starts_with(lap_str str, const char *prefix);
bool lap_str_contains(lap_str str, const char *part);
// Byte order, as strcmp.
int lap_str_compare(lap_str a, lap_str b);

// Owns its bytes, which are always followed by a NUL. Zeroed is empty. After an allocation fails,
// `failed` stays set and appends do nothing, so a caller checks once at the end.
typedef struct {
  char *data;
  size_t size;
  size_t capacity;
  bool failed;
  bool has_ever_failed; // clearing keeps this, so the owner of a scratch text can check once
} lap_text;

void lap_text_free(lap_text *text);
// Empties the text and forgets a failure; the memory is kept.
void lap_text_clear(lap_text *text);
// Shortens the text to `size` bytes, which is at most its length.
void lap_text_truncate(lap_text *text, size_t size);
// Room for `size` more bytes after the end, or NULL. lap_text_commit then says how many were used.
char *lap_text_reserve(lap_text *text, size_t size);
void lap_text_commit(lap_text *text, size_t size);

void lap_text_append(lap_text *text, lap_str str);
void lap_text_put(lap_text *text, const char *c_string);
void lap_text_put_char(lap_text *text, char c);
void lap_text_repeat(lap_text *text, const char *c_string, size_t times);
void lap_text_set(lap_text *text, lap_str str);
void lap_text_printf(lap_text *text, const char *format, ...) LAP_PRINTF(2, 3);
void lap_text_vprintf(lap_text *text, const char *format, va_list arguments) LAP_PRINTF(2, 0);

static inline const char *lap_text_c_string(const lap_text *text) {
  return text->data ? text->data : "";
}
static inline lap_str lap_text_view(const lap_text *text) {
  return (lap_str){lap_text_c_string(text), text->size};
}

#endif
