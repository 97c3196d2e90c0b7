// Other programs want whole numbers for the ids of processes and threads.
#include "engine/export/export.h"

// -1 unless the text is a small whole number, spelt the one way.
static int64_t number_of(const lap_trace *trace, const lap_owner *owner) {
  const lap_str text = lap_texts_get(&trace->strings, owner->id);
  int64_t number = 0;
  for (size_t i = 0; i < text.size; i++) {
    if (!lap_is_digit(text.data[i]) || (i && !number) || i >= 9) return -1;
    number = number * 10 + (text.data[i] - '0');
  }
  return text.size ? number : -1;
}

uint32_t lap_export_owner_name(const lap_trace *trace, const lap_owner *owner) {
  return owner->name || number_of(trace, owner) >= 0 ? owner->name : owner->id;
}

int64_t lap_export_number_owners(const lap_trace *trace, int64_t least_id, int64_t *process_ids,
                                 int64_t *thread_ids) {
  int64_t next_id = 1;
  LAP_EACH (const lap_owner, owner, trace->processes)
    next_id = LAP_MAX(next_id, number_of(trace, owner) + 1);
  LAP_EACH (const lap_owner, owner, trace->threads)
    next_id = LAP_MAX(next_id, number_of(trace, owner) + 1);
  LAP_EACH (const lap_owner, owner, trace->processes)
    *process_ids++ = number_of(trace, owner) < least_id ? next_id++ : number_of(trace, owner);
  LAP_EACH (const lap_owner, owner, trace->threads)
    *thread_ids++ = number_of(trace, owner) < least_id ? next_id++ : number_of(trace, owner);
  return next_id;
}
