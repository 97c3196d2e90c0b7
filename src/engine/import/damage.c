#include "engine/import/damage.h"

void lap_report_damage(const lap_damage *damage, uint64_t event_count, lap_warnings *warnings,
                       const char *file_name, lap_error *error) {
  if (!damage->count) return;
  if (damage->count > event_count / 2) {
    lap_text cause = {0};
    lap_text_printf(&cause, "%s. Most of its events cannot be read (%llu of %llu)",
                    damage->first_cause, (unsigned long long)damage->count,
                    (unsigned long long)event_count);
    lap_error_set_damaged(error, file_name, damage->first_offset,
                          cause.failed ? damage->first_cause : lap_text_c_string(&cause));
    lap_text_free(&cause);
  }
  lap_warn(warnings, "damaged_events", damage->count,
           "A damaged event was left out. The first is at byte %llu: %s.",
           (unsigned long long)damage->first_offset, damage->first_cause);
}
