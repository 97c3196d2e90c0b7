#include "viewer/answers/notes.h"

typedef struct {
  uint32_t note, subject;
  uint64_t size_bytes; // of what follows, before it is padded to a multiple of 8
} heading;

size_t lap_notes_open(lap_text *notes, lap_note note, uint32_t subject) {
  lap_text_append(notes, (lap_str){(const char *)&(heading){note, subject, 0}, sizeof(heading)});
  return notes->size;
}

void lap_notes_close(lap_text *notes, size_t start) {
  if (notes->failed) return;
  const uint64_t size_bytes = notes->size - start;
  memcpy(notes->data + start - sizeof size_bytes, &size_bytes, sizeof size_bytes);
  lap_text_repeat(notes, " ", (size_t)(0 - size_bytes) % 8);
}

void lap_notes_add(lap_text *notes, lap_note note, uint32_t subject, const void *bytes,
                   size_t size_bytes) {
  const size_t start = lap_notes_open(notes, note, subject);
  lap_text_append(notes, (lap_str){bytes, size_bytes});
  lap_notes_close(notes, start);
}

lap_str lap_notes_find(lap_str notes, lap_note note, uint32_t subject) {
  heading head;
  for (size_t at = 0; at + sizeof head <= notes.size; at += ((size_t)head.size_bytes + 7) / 8 * 8) {
    memcpy(&head, notes.data + at, sizeof head);
    at += sizeof head;
    if (head.size_bytes > notes.size - at) break;
    if (head.note == note && head.subject == subject)
      return (lap_str){notes.data + at, (size_t)head.size_bytes};
  }
  return (lap_str){0};
}
