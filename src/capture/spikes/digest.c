// Copies what a gap needs of a frame.
#include "capture/spikes/gap.h"

void lap_frame_digest_free(lap_frame_digest *digest) {
  lap_text_free(&digest->keys);
  LAP_RELEASE(digest->parts);
  lap_frame_free(&digest->frame);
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
    const bool is_of_draws = command->kind == LAP_COMMAND_RENDER && command->share_count;
    begin_key(digest, '\0',
              lap_str_of(lap_strings_get(strings, is_of_draws ? command->name : 0).data));
    if (!end_part(digest, shares[i].calls, i == 0, shares[i].duration_ns)) return false;
  }
  return true;
}

#define COPY(to, from)                                                                             \
  (LAP_RESERVE(to, (from).count) &&                                                                \
   (((to).count = (from).count) == 0 ||                                                            \
    memcpy((to).items, (from).items, (from).count * sizeof *(from).items)))

static bool copy_frame(lap_frame *copy, const lap_frame *frame) {
  lap_frame_clear(copy);
  const lap_frame own = *copy;
  *copy = *frame;
  copy->commands = own.commands, copy->shares = own.shares, copy->submit_times = own.submit_times;
  copy->cpu_parts = own.cpu_parts, copy->spans = own.spans, copy->markers = own.markers;
  copy->renames = own.renames, copy->measures = own.measures;
  copy->share_triangles = own.share_triangles, copy->draws = own.draws;
  copy->causes = own.causes, copy->resources = own.resources;
  copy->counters = own.counters, copy->observations = own.observations;
  return COPY(copy->cpu_parts, frame->cpu_parts) && COPY(copy->spans, frame->spans) &&
         COPY(copy->markers, frame->markers) && COPY(copy->counters, frame->counters) &&
         COPY(copy->observations, frame->observations);
}

static bool add_cpu_parts(lap_frame_digest *digest, const lap_frame *frame,
                          const lap_parts *parts) {
  LAP_EACH (const lap_part, part, *parts) {
    begin_key(digest, LAP_KEY_CPU, lap_strings_get(frame->cpu_names, part->name));
    if (!end_part(digest, part->calls, 0, part->duration_ns)) return false;
  }
  return true;
}

bool lap_digest_frame(lap_frame_digest *digest, const lap_frame *frame) {
  lap_text_clear(&digest->keys);
  digest->parts.count = digest->bad_stamps = digest->own_query_passes = 0;
  digest->has_estimates = false;
  digest->busy_ns = lap_frame_busy_ns(frame);
  if (!add_cpu_parts(digest, frame, &frame->cpu_parts) ||
      !add_cpu_parts(digest, frame, &frame->measures))
    return false;
  LAP_EACH (const lap_command, command, frame->commands) {
    digest->bad_stamps += command->timing == LAP_UNTIMED_BAD_STAMP;
    digest->own_query_passes += command->timing == LAP_UNTIMED_OWN_QUERIES;
    digest->has_estimates |= command->share_count > 1;
    if (digest->busy_ns != LAP_UNKNOWN_NS && command->timing == LAP_TIMED &&
        !add_command(digest, frame, command, frame->gpu_names))
      return false;
  }
  return copy_frame(&digest->frame, frame);
}
