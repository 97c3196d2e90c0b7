#include "base/base64.h"

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void lap_base64_encode(lap_text *text, lap_str bytes) {
  char *out = lap_text_reserve(text, bytes.size / 3 * 4 + 4);
  if (!out) return;
  const unsigned char *in = (const unsigned char *)bytes.data;
  for (size_t at = 0; at < bytes.size; at += 3, out += 4) {
    uint32_t group = (uint32_t)in[at] << 16;
    if (at + 1 < bytes.size) group |= (uint32_t)in[at + 1] << 8;
    if (at + 2 < bytes.size) group |= in[at + 2];
    out[0] = ALPHABET[group >> 18];
    out[1] = ALPHABET[group >> 12 & 63];
    out[2] = ALPHABET[group >> 6 & 63];
    out[3] = ALPHABET[group & 63];
  }
  lap_text_commit(text, (bytes.size * 4 + 2) / 3);
}

static int value_of(char c) {
  if (c >= 'A' && c <= 'Z') return c - 'A';
  if (c >= 'a' && c <= 'z') return c - 'a' + 26;
  if (lap_is_digit(c)) return c - '0' + 52;
  return c == '+' ? 62 : c == '/' ? 63 : -1;
}

bool lap_base64_decode(lap_text *bytes, lap_str text) {
  char *out = lap_text_reserve(bytes, text.size);
  if (!out) return false;
  size_t size = 0;
  size_t at = 0;
  uint32_t bits = 0;
  for (int bit_count = 0; at < text.size && value_of(text.data[at]) >= 0; at++) {
    bits = (bits << 6 | (uint32_t)value_of(text.data[at])) & 0xFFFF;
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      out[size++] = (char)(bits >> bit_count & 0xFF);
    }
  }
  lap_text_commit(bytes, size);
  return at == text.size && text.size % 4 != 1;
}
