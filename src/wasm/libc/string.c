#include <stdint.h>
#include <string.h>

#undef memcpy

typedef uint32_t __attribute__((may_alias)) word;

void *memcpy(void *to, const void *from, size_t size) {
  size_t at = 0;
  if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0)
    for (; at + sizeof(word) <= size; at += sizeof(word))
      *(word *)((char *)to + at) = *(const word *)((const char *)from + at);
  for (; at < size; at++) ((char *)to)[at] = ((const char *)from)[at];
  return to;
}

void *memmove(void *to, const void *from, size_t size) {
  if ((uintptr_t)to <= (uintptr_t)from) return memcpy(to, from, size); // it copies upward
  while (size--) ((char *)to)[size] = ((const char *)from)[size];
  return to;
}

void *memset(void *to, int byte, size_t size) {
  size_t at = 0;
  if ((uintptr_t)to % sizeof(word) == 0)
    for (; at + sizeof(word) <= size; at += sizeof(word))
      *(word *)((char *)to + at) = (uint8_t)byte * 0x01010101U;
  for (; at < size; at++) ((char *)to)[at] = (char)byte;
  return to;
}

int memcmp(const void *a, const void *b, size_t size) {
  for (size_t at = 0; at < size; at++) {
    const int difference = ((const uint8_t *)a)[at] - ((const uint8_t *)b)[at];
    if (difference) return difference;
  }
  return 0;
}

void *memchr(const void *memory, int byte, size_t size) {
  for (size_t at = 0; at < size; at++)
    if (((const uint8_t *)memory)[at] == (uint8_t)byte) return (uint8_t *)memory + at;
  return NULL;
}

size_t strlen(const char *text) {
  size_t size = 0;
  while (text[size]) size++;
  return size;
}
