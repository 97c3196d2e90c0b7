#include "spikes/filter.h"

// It bounds what is lost if the recorder is killed, and gives a long run a coarse timeline.
#define LONGEST_GAP_NS (10 * LAP_SECOND_NS)

typedef struct {
  lap_frame_digest digest;
  lap_text row; // empty for a frame of the SDK alone, whose row is made only if it is kept
  int64_t clock_offset_ns;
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
  const lap_gap_totals *gap = &track->gap.totals;
  if (gap->frames && (gap->is_full || gap->first.budget_ns != digest->head.budget_ns ||
                      digest->head.start_ns - gap->first.start_ns >= LONGEST_GAP_NS)) {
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
      lap_row_game_frame(out, &(lap_game_row){.segment = track->segment,
                                              .interval = &frame->digest.interval,
                                              .interval_strings = frame->digest.interval_strings,
                                              .clock_offset_ns = frame->clock_offset_ns});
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

// NULL without memory. Pages and workers come and go, so the tracks of silent ones are ended.
static lap_spike_track *track_of(lap_spike_filter *filter, const lap_frame_head *head,
                                 lap_text *out) {
  if (!filter->has_announced) lap_row_notice(out, 0, LAP_SPIKES_CODE, LAP_SPIKES_TEXT);
  filter->has_announced = true;
  lap_spike_track *track = NULL;
  for (uint32_t i = filter->tracks.count; i-- > 0;) {
    if (filter->tracks.items[i]->segment == head->segment)
      track = filter->tracks.items[i];
    else if (head->start_ns - filter->tracks.items[i]->last_end_ns > LONGEST_GAP_NS)
      end_track(filter, i, out, false);
  }
  if (track) return track;
  track = lap_counted(calloc(1, sizeof *track + (filter->context_frames + 1) * sizeof(held_frame)));
  if (track && LAP_APPEND(filter->tracks, track)) {
    track->segment = head->segment;
    return track;
  }
  free(track);
  out->failed = true;
  return NULL;
}

// A split frame is never over budget, as splitting slows it. Yet a stall can fall in one, and shows
// against the split frames before it.
static bool is_spike(lap_spike_track *track, const lap_frame_head *head) {
  const int64_t frame_ns = head->end_ns - head->start_ns;
  if (head->partial) return false;
  if (!head->split) return frame_ns > head->budget_ns;
  const int64_t usual_ns = LAP_MIN(track->split_ns[0], track->split_ns[1]);
  track->split_ns[1] = track->split_ns[0] ? track->split_ns[0] : frame_ns;
  track->split_ns[0] = frame_ns;
  return frame_ns > head->budget_ns && frame_ns - usual_ns > usual_ns / 2;
}

// For the frame after those that are held.
static void decide(lap_spike_filter *filter, lap_spike_track *track, lap_text *out) {
  const held_frame *frame = held_at(filter, track, track->count);
  out->failed |= frame->row.failed;
  if (out->failed) return;
  track->count++;
  track->last_end_ns = frame->digest.head.end_ns;
  if (is_spike(track, &frame->digest.head)) {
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

static held_frame *next_place(const lap_spike_filter *filter, lap_spike_track *track,
                              const lap_frame_head *head) {
  held_frame *place = held_at(filter, track, track->count);
  place->digest.head = *head;
  lap_text_clear(&place->row);
  return place;
}

void lap_spikes_add_frame(lap_spike_filter *filter, lap_text *out, uint32_t segment,
                          const lap_frame *frame, const lap_frame_times *times,
                          const lap_strings *strings, int64_t clock_offset_ns, int64_t budget_ns) {
  const lap_frame_head head = lap_head_of_frame(segment, frame, clock_offset_ns, budget_ns);
  lap_spike_track *track = track_of(filter, &head, out);
  if (!track) return;
  held_frame *place = next_place(filter, track, &head);
  out->failed |= !lap_digest_probe_frame(&place->digest, frame, strings) ||
                 !lap_digest_interval(&place->digest, NULL, NULL);
  lap_row_frame(&place->row, segment, frame, times, strings, clock_offset_ns, budget_ns);
  decide(filter, track, out);
}

void lap_spikes_add_game_frame(lap_spike_filter *filter, lap_text *out, const lap_game_row *row) {
  const lap_frame_head head = lap_head_of_game_row(row);
  lap_spike_track *track = track_of(filter, &head, out);
  if (!track) return;
  held_frame *place = next_place(filter, track, &head);
  place->clock_offset_ns = row->clock_offset_ns;
  out->failed |= !lap_digest_probe_frame(&place->digest, row->gpu_frame, row->gpu_strings) ||
                 !lap_digest_interval(&place->digest, row->interval, row->interval_strings);
  if (row->gpu_frame) lap_row_game_frame(&place->row, row);
  decide(filter, track, out);
}
