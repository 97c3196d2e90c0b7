// Segments and the boundaries of their frames, on the program's word or the command's.
#include "capture/frame.h"
#include "os/this_process.h"
#include "sdk/state.h"

#include <stdio.h>

int lap_sdk_recording_flag;
atomic_bool lap_sdk_has_command;
_Atomic int64_t lap_sdk_engine_frame;

static const lap_probe_link *_Atomic probe;

// Rows give boundaries in microseconds, and a frame's length must be their difference.
static int64_t whole_us_ns(int64_t ns) {
  return ns - ns % LAP_US_NS;
}

static void begin_frame(lap_moment start, bool partial) {
  lap_sdk.frame_count++;
  lap_sdk.frame_start = start;
  lap_sdk.frame_number = lap_sdk_engine_frame;
  lap_sdk.frame_is_partial = partial;
  lap_sdk.recorder_ns = 0;
}

static void end_frame(lap_moment end, bool partial) {
  const int64_t command_budget_ns = lap_sdk_has_command ? lap_sdk.sender.settings->budget_ns : 0;
  const int64_t start_ns = whole_us_ns(lap_sdk.frame_start.ns);
  const lap_game_frame frame = {.engine_frame = lap_sdk.frame_number,
                                .start_ns = start_ns,
                                .end_ns = LAP_MAX(whole_us_ns(end.ns), start_ns),
                                .budget_ns = command_budget_ns   ? command_budget_ns
                                             : lap_sdk.budget_ns ? lap_sdk.budget_ns
                                                                 : LAP_DEFAULT_BUDGET_NS,
                                .recorder_ns = lap_sdk.recorder_ns,
                                .partial = partial || lap_sdk.frame_is_partial,
                                .gpu_frame = lap_sdk.gpu_frame};
  lap_scopes_collect(end, frame.end_ns - frame.start_ns);
  lap_sdk_record_counters();
  if (lap_sdk_record(LAP_GAME_FRAME, &frame, sizeof frame))
    begin_frame(end, false);
  else
    lap_sdk.frame_is_partial = true; // it runs on into the next, and must not pass for a slow frame
}

static void open_segment(uint32_t id) {
  if (lap_sdk.has_exited || !lap_sdk_record(LAP_GAME_OPEN, &id, sizeof id)) return;
  if (lap_sdk.opening_count++ == 0) lap_ticks_choose(lap_sdk.own_clock);
  lap_sdk.opened = lap_moment_now();
  lap_scopes_collect(lap_sdk.opened, 0);
  lap_sdk.segment = id;
  begin_frame(lap_sdk.opened, true);
  lap_sdk_record_standing();
  __atomic_store_n(&lap_sdk_recording_flag, 1, __ATOMIC_RELEASE);
  lap_sdk.recorder_ns = LAP_MAX(lap_sdk_now_ns() - lap_sdk.opened.ns, 0);
}

void lap_sdk_close_segment(void) {
  if (!lap_sdk.segment) return;
  __atomic_store_n(&lap_sdk_recording_flag, 0, __ATOMIC_RELAXED);
  end_frame(lap_moment_now(), true);
  const uint64_t lost_records = lap_sdk.lost_records;
  if (lap_sdk_record(LAP_GAME_CLOSE, &lost_records, sizeof lost_records)) lap_sdk.lost_records = 0;
  lap_sdk.segment = 0;
}

static void leave_command(const char *why) {
  if (!lap_sdk.is_quiet) fprintf(stderr, "gpulap: %s\n", why);
  lap_sdk_close_segment();
  lap_spool_free(&lap_sdk.records);
  lap_sdk_has_command = false;
}

static void follow_segment(uint32_t wanted) {

  if (!lap_sdk.sender.ring) {
    lap_error error = {0};
    if (!lap_sender_connect(&lap_sdk.sender, LAP_RING_SDK, &error)) {
      leave_command(error.message);
      return;
    }
  }
  if (wanted != lap_sdk.segment) {
    lap_sdk_close_segment();
    if (wanted) open_segment(wanted);
  }
  if (!lap_sender_flush(&lap_sdk.sender, &lap_sdk.records))
    leave_command("gpulap record has gone, so recording stops");
}

void lap_sdk_follow_command(void) {
  if (lap_sdk_has_command && !lap_sdk.has_exited)
    follow_segment(lap_segment_of_switch(lap_sdk.sender.settings->switch_count));
}

static void cut_frame(int64_t now_ns, uint32_t gpu_frame, uint32_t segment) {
  lap_sdk_lock();
  if (lap_sdk_has_command && !lap_sdk.has_exited) {
    const lap_moment end = {LAP_MAX(now_ns, lap_sdk.frame_start.ns), lap_ticks_now()};
    if (segment && segment == lap_sdk.segment) end_frame(end, !lap_sdk.gpu_frame);
    follow_segment(segment);
    lap_sdk.gpu_frame = gpu_frame;
  }
  lap_sdk_unlock();
}

void lap_sdk_find_probe(void) {
  const lap_probe_link *found = lap_find_loaded_symbol(LAP_PROBE_LINK_NAME);
  if (found) found->attach(cut_frame);
  probe = found;
}

void lap_frame_mark_numbered(int64_t engine_frame) {
  atomic_store_explicit(&lap_sdk_engine_frame, engine_frame, memory_order_relaxed);
  if (!lap_segment_is_open() && !lap_sdk_has_command) return;
  const lap_probe_link *link = probe;
  if (link && link->mark()) return;
  lap_sdk_lock();
  if (lap_sdk.segment) end_frame(lap_moment_now(), false);
  lap_sdk_follow_command();
  lap_streaming_keep_pace();
  if (lap_sdk.segment) lap_sdk.recorder_ns = LAP_MAX(lap_sdk_now_ns() - lap_sdk.frame_start.ns, 0);
  lap_sdk_unlock();
}

void lap_frame_mark(void) {
  lap_frame_mark_numbered((int64_t)((uint64_t)lap_sdk_engine_frame + 1));
}

void lap_frame_set_number(int64_t engine_frame) {
  lap_sdk_lock();
  lap_sdk_engine_frame = lap_sdk.frame_number = engine_frame;
  lap_sdk_unlock();
}

typedef enum { OPEN, CLOSE, TOGGLE } wish;

static void switch_segment(wish wished) {
  if (lap_sdk_has_command) return;
  lap_sdk_lock();
  if (wished == CLOSE || (wished == TOGGLE && lap_sdk.segment)) {
    lap_sdk_close_segment();
    lap_saving_start(&lap_sdk.records);
  } else {
    lap_saving_wait();
    const bool was_open = lap_sdk.segment;
    if (!was_open) open_segment(++lap_sdk.own_segment_count);
    if (!was_open && lap_sdk.segment && lap_sdk.spike_context_frames) lap_streaming_start();
  }
  lap_sdk_unlock();
}

void lap_segment_open(void) {
  switch_segment(OPEN);
}

void lap_segment_close(void) {
  switch_segment(CLOSE);
}

void lap_segment_toggle(void) {
  switch_segment(TOGGLE);
}

bool lap_sdk_is_under_command(void) {
  return lap_sdk_has_command;
}
