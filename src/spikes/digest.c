// Copies what a gap needs of a frame.
#include "spikes/gap.h"

void lap_frame_digest_free(lap_frame_digest *digest) {
  lap_text_free(&digest->keys);
  LAP_RELEASE(digest->parts);
  lap_interval_free(&digest->interval);
}

static void begin_key(lap_frame_digest *digest, char kind, lap_str name) {
  lap_text_put_char(&digest->keys, kind);
  lap_text_append(&digest->keys, name);
}

static bool end_part(lap_frame_digest *digest, uint32_t calls, uint32_t passes,
                     int64_t duration_ns) {
  return !digest->keys.failed &&
         LAP_APPEND(digest->parts,
                    (lap_digest_part){(uint32_t)digest->keys.size, calls, passes, duration_ns});
}

static bool add_command(lap_frame_digest *digest, const lap_frame *frame,
                        const lap_command *command, const lap_strings *strings) {
  const lap_part whole = {command->name, command->calls, command->own_ns};
  const lap_part *shares =
      command->share_count ? &frame->shares.items[command->first_share] : &whole;
  for (uint32_t i = 0; i < LAP_MAX(command->share_count, 1); i++) {
    // A NUL in a label would pass for a separator, so the label ends there.
    begin_key(digest, LAP_KEY_GPU, lap_str_of(lap_strings_get(strings, shares[i].name).data));
    begin_key(digest, '\0', lap_str_of(lap_strings_get(strings, command->pass).data));
    begin_key(digest, '\0', lap_str_of(lap_strings_get(strings, command->group).data));
    if (!end_part(digest, shares[i].calls, i == 0, shares[i].duration_ns)) return false;
  }
  return true;
}

bool lap_digest_probe_frame(lap_frame_digest *digest, const lap_frame *frame,
                            const lap_strings *strings) {
  static const lap_frame none;
  if (!frame) frame = &none;
  lap_text_clear(&digest->keys);
  digest->parts.count = digest->bad_stamps = digest->own_query_passes = 0;
  digest->has_estimates = false;
  digest->is_burst = frame->source == LAP_FRAME_BURST;
  digest->gpu_status = frame->gpu_status;
  digest->busy_ns = lap_frame_busy_ns(frame);
  digest->callbacks_ns =
      frame->callbacks.count ? lap_parts_total_ns(&frame->callbacks) : LAP_UNKNOWN_NS;
  LAP_EACH (const lap_part, callback, frame->callbacks) {
    begin_key(digest, LAP_KEY_CPU, lap_strings_get(strings, callback->name));
    if (!end_part(digest, callback->calls, 0, callback->duration_ns)) return false;
  }
  LAP_EACH (const lap_command, command, frame->commands) {
    digest->bad_stamps += command->timing == LAP_UNTIMED_BAD_STAMP;
    digest->own_query_passes += command->timing == LAP_UNTIMED_OWN_QUERIES;
    digest->has_estimates |= command->share_count > 0;
    if (digest->busy_ns != LAP_UNKNOWN_NS && command->timing == LAP_TIMED &&
        !add_command(digest, frame, command, strings))
      return false;
  }
  return true;
}

#define COPY(to, from)                                                                             \
  (LAP_RESERVE(to, (from).count) &&                                                                \
   (((to).count = (from).count) == 0 ||                                                            \
    memcpy((to).items, (from).items, (from).count * sizeof *(from).items)))

bool lap_digest_interval(lap_frame_digest *digest, const lap_interval *interval,
                         const lap_strings *strings) {
  static const lap_interval none;
  if (!interval) interval = &none;
  lap_interval *copy = &digest->interval;
  digest->interval_strings = strings;
  copy->frame = interval->frame;
  return COPY(copy->scopes, interval->scopes) && COPY(copy->markers, interval->markers) &&
         COPY(copy->counters, interval->counters) &&
         COPY(copy->observations, interval->observations) && COPY(copy->spans, interval->spans);
}
