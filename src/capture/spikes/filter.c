#include "capture/spikes/filter.h"

// It bounds what is lost if the recorder is killed, and gives a long run a coarse timeline.
#define LONGEST_GAP_NS (10 * LAP_SECOND_NS)

typedef struct {
  lap_frame_digest digest;
  lap_text row; // empty for a frame of the SDK alone, whose row is made only if it is kept
} held_frame;

struct lap_spike_track {
  uint32_t segment;
  int64_t last_end_ns;
  int64_t split_ns[2]; // the lengths of the last two split frames
  uint32_t frames_to_keep;
  lap_gap gap;
  // The frames since the gap, as a ring with room for the context and one more.
  uint32_t first, count;
  held_frame held[];
};

static held_frame *held_at(const lap_spike_filter *filter, lap_spike_track *track, uint32_t index) {
  return &track->held[(track->first + index) % (filter->context_frames + 1)];
}

static held_frame *take_oldest(const lap_spike_filter *filter, lap_spike_track *track) {
  held_frame *oldest = held_at(filter, track, 0);
  track->first = (track->first + 1) % (filter->context_frames + 1);
  track->count--;
  return oldest;
}

static void write_syncs(lap_spike_filter *filter, lap_text *out) {
  LAP_EACH (const lap_held_sync, held, filter->syncs)
    lap_row_clock_sync(out, held->segment, &held->sync, held->clock_offset_ns);
  filter->syncs.count = 0;
}

void lap_spikes_add_clock_sync(lap_spike_filter *filter, lap_text *out, uint32_t segment,
                               const lap_clock_sync *sync, int64_t clock_offset_ns) {
  const lap_held_sync newest = {segment, clock_offset_ns, *sync};
  LAP_EACH (lap_held_sync, held, filter->syncs) {
    if (held->segment != segment || held->sync.device != sync->device ||
        held->sync.from_ns != sync->from_ns)
      continue;
    *held = newest;
    return;
  }
  out->failed |= !LAP_APPEND(filter->syncs, newest);
}

static void omit_oldest(lap_spike_filter *filter, lap_spike_track *track, lap_text *out) {
  const lap_frame_digest *digest = &take_oldest(filter, track)->digest;
  const lap_gap_frame_sums *gap = &track->gap.totals;
  if (gap->frames && (gap->is_full || gap->budget_ns != digest->frame.budget_ns ||
                      digest->frame.start_ns + digest->frame.clock_offset_ns - gap->start_ns >=
                          LONGEST_GAP_NS << filter->gap_doublings)) {
    lap_gap_write(&track->gap, out);
    write_syncs(filter, out);
  }
  out->failed |= !lap_gap_add(&track->gap, digest);
}

static void keep_held(lap_spike_filter *filter, lap_spike_track *track, lap_text *out) {
  lap_gap_write(&track->gap, out);
  for (; track->count; filter->kept_count++) {
    const held_frame *frame = take_oldest(filter, track);
    if (frame->row.size)
      lap_text_append(out, lap_text_view(&frame->row));
    else
      lap_row_frame(out, &frame->digest.frame);
  }
  write_syncs(filter, out);
}

static void free_track(const lap_spike_filter *filter, lap_spike_track *track) {
  for (uint32_t i = 0; i <= filter->context_frames; i++) {
    lap_frame_digest_free(&track->held[i].digest);
    lap_text_free(&track->held[i].row);
  }
  lap_gap_free(&track->gap);
  free(track);
}

static void end_track(lap_spike_filter *filter, uint32_t index, lap_text *out, bool keeps_last) {
  lap_spike_track **place = &filter->tracks.items[index];
  while (!keeps_last && (*place)->count) omit_oldest(filter, *place, out);
  keep_held(filter, *place, out);
  free_track(filter, *place);
  memmove(place, place + 1, (--filter->tracks.count - index) * sizeof *place);
}

void lap_spikes_flush(lap_spike_filter *filter, lap_text *out, bool keeps_last) {
  while (filter->tracks.count) end_track(filter, 0, out, keeps_last);
  write_syncs(filter, out);
}

void lap_spike_filter_free(lap_spike_filter *filter) {
  LAP_EACH (lap_spike_track *, track, filter->tracks) free_track(filter, *track);
  LAP_RELEASE(filter->tracks);
  LAP_RELEASE(filter->syncs);
}

// Returns NULL if memory runs out. Pages and workers come and go, so the tracks of silent ones are
// ended.
static lap_spike_track *track_of(lap_spike_filter *filter, const lap_frame *frame, lap_text *out) {
  if (!filter->has_announced) lap_row_notice(out, 0, LAP_SPIKES_CODE, LAP_SPIKES_TEXT);
  filter->has_announced = true;
  lap_spike_track *track = NULL;
  for (uint32_t i = filter->tracks.count; i-- > 0;) {
    if (filter->tracks.items[i]->segment == frame->segment)
      track = filter->tracks.items[i];
    else if (frame->start_ns + frame->clock_offset_ns - filter->tracks.items[i]->last_end_ns >
             LONGEST_GAP_NS)
      end_track(filter, i, out, false);
  }
  if (track) return track;
  track = lap_counted(calloc(1, sizeof *track + (filter->context_frames + 1) * sizeof(held_frame)));
  if (track && LAP_APPEND(filter->tracks, track)) {
    track->segment = frame->segment;
    return track;
  }
  free(track);
  out->failed = true;
  return NULL;
}

// A split frame is never over budget, as splitting slows it. Yet a stall can fall in one, and shows
// against the split frames before it.
static bool is_spike(lap_spike_track *track, const lap_frame *frame) {
  const int64_t frame_ns = frame->end_ns - frame->start_ns;
  if (frame->partial) return false;
  if (!frame->split) return frame_ns > frame->budget_ns;
  const int64_t usual_ns = LAP_MIN(track->split_ns[0], track->split_ns[1]);
  track->split_ns[1] = track->split_ns[0] ? track->split_ns[0] : frame_ns;
  track->split_ns[0] = frame_ns;
  return frame_ns > frame->budget_ns && frame_ns - usual_ns > usual_ns / 2;
}

// For the frame after those that are held.
static void decide(lap_spike_filter *filter, lap_spike_track *track, lap_text *out) {
  const held_frame *frame = held_at(filter, track, track->count);
  out->failed |= frame->row.failed;
  if (out->failed) return;
  track->count++;
  track->last_end_ns = frame->digest.frame.end_ns + frame->digest.frame.clock_offset_ns;
  if (is_spike(track, &frame->digest.frame)) {
    filter->spike_count++;
    track->frames_to_keep = filter->context_frames + 1;
  }
  if (filter->keeps_none) track->frames_to_keep = 0;
  if (track->frames_to_keep) {
    track->frames_to_keep--;
    keep_held(filter, track, out);
  } else if (track->count > filter->context_frames) {
    omit_oldest(filter, track, out);
  }
}

void lap_spikes_add_frame(lap_spike_filter *filter, lap_text *out, const lap_frame *frame) {
  lap_spike_track *track = track_of(filter, frame, out);
  if (!track) return;
  held_frame *place = held_at(filter, track, track->count);
  lap_text_clear(&place->row);
  out->failed |= !lap_digest_frame(&place->digest, frame);
  const bool may_be_kept =
      filter->context_frames ||
      (!filter->keeps_none && frame->end_ns - frame->start_ns > frame->budget_ns);
  if (frame->gpu_names && may_be_kept) lap_row_frame(&place->row, frame);
  decide(filter, track, out);
}
