#include "godot/overlay.h"

#include "base/array.h"
#include "base/units.h"

#include <stdio.h>

void lap_overlay_add_boundary(lap_overlay *overlay, int64_t now_ns) {
  if (overlay->boundary_ns) {
    const int64_t frame_ns = now_ns - overlay->boundary_ns;
    overlay->recent_ns[overlay->frame_count++ % LAP_OVERLAY_BARS] = frame_ns;
    overlay->over_budget += frame_ns > overlay->budget_ns;
    overlay->worst_ns = LAP_MAX(overlay->worst_ns, frame_ns);
  }
  overlay->boundary_ns = now_ns;
}

double lap_overlay_bar(const lap_overlay *overlay, int64_t bar) {
  if (bar < 0 || bar >= LAP_OVERLAY_BARS || overlay->frame_count + (uint64_t)bar < LAP_OVERLAY_BARS)
    return -1;
  const int64_t frame_ns =
      overlay->recent_ns[(overlay->frame_count + (uint64_t)bar) % LAP_OVERLAY_BARS];
  return LAP_MIN((double)frame_ns / (double)(2 * overlay->budget_ns), 1);
}

void lap_overlay_describe(const lap_overlay *overlay, char *text, size_t text_bytes) {
  int64_t last_second_ns = 0;
  uint64_t count = 0;
  while (count < LAP_MIN(overlay->frame_count, LAP_OVERLAY_BARS) && last_second_ns < LAP_SECOND_NS)
    last_second_ns += overlay->recent_ns[(overlay->frame_count - ++count) % LAP_OVERLAY_BARS];
  if (last_second_ns <= 0) {
    snprintf(text, text_bytes, "Recording");
    return;
  }
  const double mean_ms = lap_ns_to_ms(last_second_ns) / (double)count;
  snprintf(text, text_bytes,
           "%.0f fps   %.1f ms   worst %.1f ms\n%llu of %llu frames over the %g ms budget",
           1000 / mean_ms, mean_ms, lap_ns_to_ms(overlay->worst_ns),
           (unsigned long long)overlay->over_budget, (unsigned long long)overlay->frame_count,
           lap_ns_to_ms(overlay->budget_ns));
}
