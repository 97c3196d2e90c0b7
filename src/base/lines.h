// Cuts a stream of bytes into lines of UTF-8. It takes a byte-order mark, UTF-16 of either byte
// order, and LF, CRLF or CR as line ends.
#ifndef LAP_BASE_LINES_H
#define LAP_BASE_LINES_H

#include "base/text.h"

// No reader takes a longer line, event, packet or other single value.
enum { LAP_LONGEST_VALUE_MIB = 512, LAP_LONGEST_VALUE_BYTES = LAP_LONGEST_VALUE_MIB << 20 };

typedef enum {
  LAP_ENCODING_UNKNOWN,
  LAP_ENCODING_UTF8,
  LAP_ENCODING_UTF16_LE,
  LAP_ENCODING_UTF16_BE
} lap_encoding;

// From the first four bytes of a text. It is never LAP_ENCODING_UNKNOWN.
lap_encoding lap_detect_encoding(lap_str head);

// Zeroed is ready. A lack of memory shows in `text.failed`.
typedef struct {
  lap_encoding encoding;
  lap_text undecoded;
  lap_text text;
  size_t taken_bytes;    // of `text`
  size_t searched_bytes; // of `text`: no line ends between `taken_bytes` and here
  bool is_after_return;
  bool has_ended;
  uint64_t line_number; // of the line last taken, from 1
} lap_lines;

void lap_lines_free(lap_lines *lines);
// Empty `bytes` end the stream. Lines taken before are no longer valid.
void lap_lines_feed(lap_lines *lines, lap_str bytes);
// Gives the next line without its line ending. After the end of the stream it also gives a last
// line that has no ending.
bool lap_lines_next(lap_lines *lines, lap_str *line);
// All the text that has not been taken, whether or not it is whole lines.
lap_str lap_lines_take_all(lap_lines *lines);

static inline size_t lap_lines_waiting_bytes(const lap_lines *lines) {
  return lines->text.size - lines->taken_bytes;
}

#endif
