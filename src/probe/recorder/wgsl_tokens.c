#include "probe/recorder/wgsl_tokens.h"

static bool is_word_byte(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || lap_is_digit(c) || c == '_' ||
         (unsigned char)c >= 0x80;
}

static bool take_pair(lap_str *rest, const char *pair) {
  if (rest->size < 2 || rest->data[0] != pair[0] || rest->data[1] != pair[1]) return false;
  *rest = (lap_str){rest->data + 2, rest->size - 2};
  return true;
}

static void skip_byte(lap_str *rest) {
  *rest = (lap_str){rest->data + 1, rest->size - 1};
}

static void skip_blanks_and_comments(lap_str *rest) {
  size_t depth = 0; // block comments nest
  while (rest->size) {
    if (take_pair(rest, "/*")) {
      depth++;
    } else if (depth && take_pair(rest, "*/")) {
      depth--;
    } else if (!depth && take_pair(rest, "//")) {
      while (rest->size && rest->data[0] != '\n' && rest->data[0] != '\r') skip_byte(rest);
    } else if (depth || (unsigned char)rest->data[0] <= ' ') {
      skip_byte(rest);
    } else {
      return;
    }
  }
}

lap_str lap_wgsl_next_token(lap_str *rest) {
  skip_blanks_and_comments(rest);
  lap_str token = {rest->data, 0};
  while (token.size < rest->size && is_word_byte(rest->data[token.size])) token.size++;
  if (token.size == 0 && rest->size) token.size = 1;
  if (token.size) *rest = (lap_str){rest->data + token.size, rest->size - token.size};
  return token;
}
