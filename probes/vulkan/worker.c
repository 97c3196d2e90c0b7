// The layer's thread, and its side of host/host.h: when it records, the SDK's marks, forks and
// exit.
#include "os/clock.h"
#include "os/guest_threads.h"
#include "os/this_process.h"
#include "vulkan/replay.h"

#include <errno.h>

#define SERVICE_INTERVAL_NS (20 * LAP_MS_NS)
// At exit, a submit may wait for a semaphore that nothing is going to signal.
#define LONGEST_SILENCE_NS (3 * LAP_SECOND_NS)
enum { MOST_SET_UP_BURSTS = 16 };

const lap_ring_kind lap_api_ring_kind = LAP_RING_VULKAN;

static atomic_bool has_thread;
static atomic_bool has_started;

// Needs the lock, as do the next two.
static void answer_recorder(void) {
  lap_recorder_hurry(lap_probe.recorder);
  lap_vk_poll(lap_monotonic_ns());
}

// Gives the recorder all that the queue still owes it, and takes what is missing for lost.
static void settle(lap_vk_replayed_queue *queue) {
  lap_vk_read_results(queue, true);
  for (int i = 0; i < LAP_MOST_SETS && lap_device_owes_stamps(lap_probe.recorder, queue->id); i++)
    answer_recorder();
}

// The first present or mark shows that the bursts before it were set-up work, if they are still
// here.
static bool may_be_setting_up(int64_t now_ns) {
  if (!lap_recorder_frames_opened(lap_probe.recorder)) lap_vk_replay.first_frame_ns = now_ns;
  return lap_probe.segment && !lap_pacing_has_boundaries(&lap_probe.pacing) &&
         lap_recorder_frames_opened(lap_probe.recorder) <= MOST_SET_UP_BURSTS &&
         (lap_probe.most_surface_pixels || now_ns - lap_vk_replay.first_frame_ns < LAP_SECOND_NS);
}

static void serve(void) {
  const bool holds_frames = may_be_setting_up(lap_monotonic_ns());
  lap_vk_catch_up();
  LAP_EACH (lap_vk_replayed_queue *, queue, lap_vk_replay.queues) {
    if (!(*queue)->queue->device->is_lost) continue;
    lap_vk_read_results(*queue, true);
    if (!lap_vk_replay.has_told_of_loss)
      lap_probe_notice("device_lost", "The Vulkan device was lost. Its later work has no times.");
    lap_vk_replay.has_told_of_loss = true;
  }
  if (lap_recorder_is_busy(lap_probe.recorder)) answer_recorder();
  const int64_t now_ns = lap_monotonic_ns();
  lap_probe_follow_frames(now_ns);
  if (!holds_frames) lap_probe_send_finished(now_ns, false);
  LAP_EACH (lap_vk_replayed_queue *, queue, lap_vk_replay.queues) lap_vk_align_clock(*queue);
  if (lap_probe.has_left) lap_vk_recording.is_over = true;
}

static void *work(void *unused) {
  for (bool goes_on = true; goes_on;) {
    lap_sleep_ns(SERVICE_INTERVAL_NS);
    lap_probe_lock();
    goes_on = !lap_vk_recording.is_over;
    if (goes_on) serve();
    lap_probe_unlock();
  }
  return unused;
}

// Without a thread, the program's own threads do its work here.
void lap_vk_keep_sdk_in_step(void) {
  if (!has_started || lap_vk_recording.is_over || (has_thread && !lap_cut_sdk_frame)) return;
  const int saved_errno = errno;
  lap_probe_lock();
  if (has_thread)
    lap_vk_catch_up();
  else if (!lap_vk_recording.is_over)
    serve();
  lap_probe_unlock();
  errno = saved_errno;
}

// ---- Whether the layer records ----

static void attach_sdk(lap_cut_function cut) {
  lap_cut_sdk_frame = cut;
}

static bool mark_frame(void) {
  if (!has_started || lap_vk_recording.is_over) return false;
  lap_vk_post_boundary(0, lap_monotonic_ns(), 0);
  // Between presents a mark only counts towards taking over from them.
  if (!lap_vk_recording.lead_swapchain) lap_vk_keep_sdk_in_step();
  return true;
}

bool lap_vk_is_wanted(void) {
  return lap_probe_is_wanted() && lap_probe.sender.settings->probe != LAP_PROBE_WEBGPU &&
         lap_probe.sender.settings->script_pid != lap_process_id();
}

bool lap_vk_takes_lead(const lap_vk_device *device) {
  static const lap_probe_link link = {attach_sdk, mark_frame};
  if (!lap_probe_is_wanted()) return false;
  const lap_layer_link *webgpu_probe = lap_find_loaded_symbol(LAP_LAYER_LINK_NAME);
  if (webgpu_probe) webgpu_probe->note_period(device->properties.limits.timestampPeriod);
  return lap_vk_is_wanted() && (!webgpu_probe || webgpu_probe->hand_over(&link));
}

bool lap_vk_adopt_device(lap_vk_device *device) {
  lap_probe_lock();
  const bool is_started = !lap_vk_recording.is_over && lap_probe_start();
  if (is_started && !has_started) {
    lap_probe_flush();
    pthread_t thread;
    has_thread = lap_start_quiet_thread(&thread, work);
    if (has_thread) {
      pthread_setname_np(thread, "gpulap");
      pthread_detach(thread);
    }
    has_started = true;
  }
  lap_probe_unlock();
  if (!is_started) return false;
  device->process_id = lap_process_id();
  device->detail = (lap_detail)lap_probe.sender.settings->detail;
  lap_vk_follow_command();
  lap_vk_keep_sdk_in_step();
  return true;
}

void lap_vk_retire_device(lap_vk_device *device) {
  if (device->process_id != lap_process_id()) return;
  lap_probe_lock();
  lap_vk_catch_up();
  LAP_EACH (lap_vk_queue, queue, device->queues)
    if (queue->replayed) settle(queue->replayed);
  if (!lap_vk_recording.is_over) serve();
  LAP_EACH (lap_vk_queue, queue, device->queues) lap_vk_forget_queue(queue);
  lap_probe_unlock();
}

// ---- What host/host.h asks for ----

// Labels in command buffers were not followed between segments.
void lap_api_segment_opens(int64_t now_ns) {
  (void)now_ns;
  LAP_EACH (lap_vk_replayed_queue *, queue, lap_vk_replay.queues) (*queue)->label_depth = 0;
}

void lap_api_prepare_sets(int64_t now_ns) {
  lap_vk_poll(now_ns);
  for (int i = 0; i < LAP_AIMED_SETS && lap_recorder_fill_pools(lap_probe.recorder); i++)
    lap_vk_poll(now_ns);
}

// The program is further on by now, so it splits the next frame that it starts.
void lap_api_frame_changed(int64_t now_ns) {
  (void)now_ns;
  if (lap_recorder_open_frame(lap_probe.recorder) && lap_recorder_splits_now(lap_probe.recorder))
    lap_vk_recording.split_turns++;
}

static bool awaits_results(void) {
  LAP_EACH (lap_vk_replayed_queue *, queue, lap_vk_replay.queues)
    if ((*queue)->unread.count && !(*queue)->queue->device->is_lost) return true;
  return false;
}

void lap_api_finish(void) {
  lap_vk_recording.is_over = true;
  lap_vk_catch_up();
  lap_probe_stop(lap_monotonic_ns());
  for (int64_t heard_ns = lap_monotonic_ns();
       awaits_results() && lap_monotonic_ns() - heard_ns < LONGEST_SILENCE_NS;) {
    lap_sleep_ns(200 * LAP_US_NS);
    LAP_EACH (lap_vk_replayed_queue *, queue, lap_vk_replay.queues)
      if (lap_vk_read_results(*queue, false)) heard_ns = lap_monotonic_ns();
  }
  if (!awaits_results())
    LAP_EACH (lap_vk_replayed_queue *, queue, lap_vk_replay.queues) settle(*queue);
  serve();
}

void lap_api_forget(void) {
  static lap_vk_replay_state inherited; // so that a leak checker still finds what it holds
  memcpy(&inherited, &lap_vk_replay, sizeof inherited);
  lap_vk_replay = (lap_vk_replay_state){0};
  lap_vk_forget_posted();
  has_thread = has_started = false;
}
