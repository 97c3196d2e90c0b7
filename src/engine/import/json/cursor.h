// Walks JSON of any size, one member or item at a time, and keeps only the current value in memory.
// After an error every call gives nothing, so loops end by themselves and the caller checks `stop`
// once.
#ifndef LAP_ENGINE_IMPORT_JSON_CURSOR_H
#define LAP_ENGINE_IMPORT_JSON_CURSOR_H

#include "engine/import/input.h"
#include "engine/import/json/scan.h"

typedef enum { LAP_GOING, LAP_STOP_CUT, LAP_STOP_DAMAGED, LAP_STOP_ABORTED } lap_stop;

// Zeroed, with `input` set, is at the start of that input.
typedef struct {
  lap_input *input; // NULL for text in memory
  bool holds_input; // releases nothing, so that the text can be read again
  lap_text buffer;
  uint64_t buffer_offset;
  size_t at;
  bool has_all;  // the buffer reaches the end of the text
  bool is_first; // nothing has been taken from the innermost container
  lap_text key, scratch;
  lap_stop stop;
  const char *cause; // of damage
  uint64_t fault_offset;
} lap_cursor;

void lap_cursor_free(lap_cursor *cursor);
// Whether memory ever ran out for a key or a text, so that the cursor gave a wrong one.
static inline bool lap_cursor_lost_text(const lap_cursor *cursor) {
  return cursor->buffer.has_ever_failed || cursor->key.has_ever_failed ||
         cursor->scratch.has_ever_failed;
}

// Starts again on a copy of `text`.
void lap_cursor_set_text(lap_cursor *cursor, lap_str text);
// Goes on from `offset`, which is just after a value.
void lap_cursor_seek(lap_cursor *cursor, uint64_t offset);
static inline uint64_t lap_cursor_offset(const lap_cursor *cursor) {
  return cursor->buffer_offset + cursor->at;
}
// Stops with an error at `offset`. If only NULs follow, the file counts as cut short and not as
// damaged, since a crash leaves a file's last block like that.
void lap_cursor_fail(lap_cursor *cursor, uint64_t offset, const char *cause);

// Stops for exactly this reason, unless the cursor has stopped already.
void lap_cursor_stop(lap_cursor *cursor, lap_stop stop, uint64_t offset, const char *cause);
// Stops at a value that is longer than lap_input_most_value_bytes.
void lap_cursor_refuse_long(lap_cursor *cursor, uint64_t offset);

// The next byte that is not a space, without taking it; -1 at the end.
int lap_cursor_peek(lap_cursor *cursor);
// The next value as it is written, valid until the next call.
lap_str lap_cursor_value(lap_cursor *cursor);
// Passes over the next value. A string may hold bare backslashes, as a Windows path does.
void lap_cursor_skip(lap_cursor *cursor);
// The next value as a name or an id, valid until the next call.
lap_str lap_cursor_text(lap_cursor *cursor);
// The next value times 10^`scale`. `number` stays as it is unless that is a number in range.
bool lap_cursor_number(lap_cursor *cursor, int scale, int64_t *number);

// Enters the next value if it starts with `opener`, and otherwise skips it.
bool lap_cursor_enter(lap_cursor *cursor, char opener);
// Each moves to the next item or member. After the last one it leaves the container and returns
// false. The caller must take each value.
bool lap_cursor_next_item(lap_cursor *cursor);
bool lap_cursor_next_member(lap_cursor *cursor);
static inline bool lap_cursor_key_is(const lap_cursor *cursor, const char *key) {
  return lap_str_is(lap_text_view(&cursor->key), key);
}
// Enters an object and stops at the value of `key`.
bool lap_cursor_find(lap_cursor *cursor, const char *key);

#define LAP_EACH_ITEM(cursor)                                                                      \
  if (lap_cursor_enter(cursor, '['))                                                               \
    while (lap_cursor_next_item(cursor))
#define LAP_EACH_MEMBER(cursor)                                                                    \
  if (lap_cursor_enter(cursor, '{'))                                                               \
    while (lap_cursor_next_member(cursor))

#endif
