// The rule for damaged events, packets and lines: each costs only itself, unless most are damaged.
#ifndef LAP_ENGINE_IMPORT_DAMAGE_H
#define LAP_ENGINE_IMPORT_DAMAGE_H

#include "base/error.h"
#include "base/warnings.h"

// Zeroed is no damage.
typedef struct {
  uint64_t count;
  uint64_t first_offset;
  const char *first_cause; // static text
} lap_damage;

static inline void lap_note_damage(lap_damage *damage, uint64_t offset, const char *cause) {
  if (!damage->count++) *damage = (lap_damage){1, offset, cause};
}

// Warns of the damage, or sets `error` if it is in most of the `event_count` events.
void lap_report_damage(const lap_damage *damage, uint64_t event_count, lap_warnings *warnings,
                       const char *file_name, lap_error *error);

#endif
