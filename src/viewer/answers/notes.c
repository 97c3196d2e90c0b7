#include "viewer/answers/notes.h"

typedef struct {
  uint32_t note, subject;
  uint64_t size_bytes; // of what follows, before it is padded to a multiple of 8
} heading;

void lap_notes_add(lap_text *notes, lap_note note, uint32_t subject, const void *bytes,
                   size_t size_bytes) {
  const heading head = {note, subject, size_bytes};
  lap_text_append(notes, (lap_str){(const char *)&head, sizeof head});
  lap_text_append(notes, (lap_str){bytes, size_bytes});
  lap_text_repeat(notes, " ", (0 - size_bytes) % 8);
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
