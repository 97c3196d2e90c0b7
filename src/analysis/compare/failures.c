// What makes the new side a broken build, whatever its times say. A build whose submits are all
// invalid does no GPU work, and would otherwise count as an improvement.
#include "analysis/compare/compare.h"

#include <math.h>

enum { MORE_FREQUENT = 10 };

// Per frame, in the base run that has it most often.
static double base_rate_of(const lap_comparison *comparison, const lap_program_error *error) {
  double rate = 0;
  for (const lap_run *run = comparison->runs; run < comparison->runs + comparison->base_count;
       run++) {
    const lap_program_error *known = lap_program_errors_find(&run->errors, error);
    if (known) rate = fmax(rate, (double)known->count / (double)run->used_count);
  }
  return rate;
}

static void find_new_errors(lap_comparison *comparison, const lap_run *run) {
  LAP_EACH (const lap_program_error, error, run->errors) {
    const double base_rate = base_rate_of(comparison, error);
    if (base_rate > 0 &&
        (error->count < MORE_FREQUENT ||
         (double)error->count / (double)run->used_count < MORE_FREQUENT * base_rate))
      continue;
    lap_warn(&comparison->failures, "new_errors", error->count,
             "%s has errors that the base %s. First %s: %s", run->file_name,
             base_rate > 0 ? "has far less often" : "does not have",
             lap_program_error_words[error->kind], lap_text_c_string(&error->message));
  }
}

static void find_early_end(lap_comparison *comparison, const lap_run *run) {
  static const char *const CODES[] = {"device_lost", "crashed", "stalled"};
  for (size_t i = 0; i < LAP_COUNT_OF(CODES); i++) {
    bool has_base = false;
    for (uint32_t base = 0; base < comparison->base_count; base++)
      has_base |= lap_has_warning(&comparison->runs[base].warnings, CODES[i]);
    LAP_EACH (const lap_warning, warning, run->warnings)
      if (!has_base && lap_str_is(lap_text_view(&warning->code), CODES[i]))
        lap_warn(&comparison->failures, CODES[i], 1, "%s: %s", run->file_name,
                 lap_text_c_string(&warning->text));
  }
}

static void find_lost_times(lap_comparison *comparison) {
  double shares[2] = {0};
  const double counts[2] = {comparison->base_count, comparison->run_count - comparison->base_count};
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    const int side = lap_is_run_of(comparison, run, LAP_NEW);
    shares[side] += comparison->runs[run].timed_share / counts[side];
  }
  const int poorer = shares[LAP_NEW] < shares[LAP_BASE];
  lap_warn(&comparison->failures, "gpu_times_lost", shares[poorer] < shares[!poorer] / 2,
           "GPU times are missing: the %s side has them for %.0f%% of its frames, and the %s side "
           "for %.0f%%. Run gpulap report on the first to see why.",
           lap_run_side_names[poorer], shares[poorer] * 100, lap_run_side_names[!poorer],
           shares[!poorer] * 100);
}

void lap_find_failures(lap_comparison *comparison) {
  if (comparison->runs->per != LAP_PER_FRAME) return;
  for (uint32_t run = comparison->base_count; run < comparison->run_count; run++) {
    find_new_errors(comparison, &comparison->runs[run]);
    find_early_end(comparison, &comparison->runs[run]);
  }
  find_lost_times(comparison);
}
