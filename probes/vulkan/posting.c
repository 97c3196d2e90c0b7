// The stream of events from the program's threads, and the little that those threads must decide at
// once: whether a segment is open, and whether this frame is split.
#include "os/clock.h"
#include "vulkan/layer.h"

// If the stream is not taken, as while a debugger holds the layer's thread, it grows no further.
enum { MOST_POSTED_UNITS = 1 << 24 };
#define LONGEST_TURN_NS LAP_SECOND_NS

lap_vk_recording_state lap_vk_recording;

static pthread_mutex_t posting_mutex = PTHREAD_MUTEX_INITIALIZER;
static lap_vk_events posted;
static bool has_lost_events;
static _Atomic int64_t last_submit_ns, turn_began_ns;

// Needs the posting lock. Returns the end of the event, after which `more_units` are free.
static lap_vk_event *append(lap_vk_event_type type, const void *payload, size_t payload_bytes,
                            lap_str data, uint32_t more_units) {
  data.size = LAP_MIN(data.size, LAP_VK_MOST_DATA_BYTES);
  const uint8_t payload_units = lap_vk_units_for(payload_bytes);
  const uint8_t extra = (uint8_t)(payload_units + lap_vk_units_for(data.size));
  const size_t end = (size_t)posted.count + 1 + extra + more_units;
  if (lap_vk_recording.is_over || end > MOST_POSTED_UNITS || !LAP_RESERVE(posted, end)) {
    has_lost_events = true;
    return NULL;
  }
  lap_vk_event *event = &posted.items[posted.count];
  *event = (lap_vk_event){.type = (uint8_t)type, .extra = extra, .count = (uint32_t)data.size};
  memcpy(event + 1, payload, payload_bytes);
  if (data.size) memcpy(event + 1 + payload_units, data.data, data.size);
  posted.count = (uint32_t)end;
  return event + 1 + extra;
}

void lap_vk_post(lap_vk_event_type type, const void *payload, size_t payload_bytes, lap_str data) {
  pthread_mutex_lock(&posting_mutex);
  append(type, payload, payload_bytes, data, 0);
  pthread_mutex_unlock(&posting_mutex);
}

lap_vk_event *lap_vk_begin_post(const lap_vk_submit *submit) {
  pthread_mutex_lock(&posting_mutex);
  return append(LAP_VK_SUBMIT, submit, sizeof *submit, LAP_STR(""), submit->event_count);
}

void lap_vk_end_post(void) {
  pthread_mutex_unlock(&posting_mutex);
}

bool lap_vk_take_posted(lap_vk_events *events) {
  events->count = 0;
  pthread_mutex_lock(&posting_mutex);
  const lap_vk_events taken = posted;
  const bool is_whole = !has_lost_events;
  posted = *events;
  has_lost_events = false;
  pthread_mutex_unlock(&posting_mutex);
  *events = taken;
  return is_whole;
}

void lap_vk_forget_posted(void) {
  pthread_mutex_init(&posting_mutex, NULL);
  posted.count = 0;
  memset(&lap_vk_recording, 0, sizeof lap_vk_recording);
}

// ---- Segments and turns ----

static uint32_t wanted_segment(void) {
  return lap_vk_recording.is_over ? 0 : lap_probe_wanted_segment();
}

bool lap_vk_segment_is_near(void) {
  return lap_vk_recording.segment || wanted_segment();
}

// Needs the posting lock.
static void start_turn(int64_t now_ns) {
  turn_began_ns = now_ns;
  const bool is_due = lap_vk_recording.split_turns > 0;
  lap_vk_recording.split_turns -= is_due;
  // The first frame that can be split is, so that the next ones have shares.
  lap_vk_recording.splits = is_due || !lap_vk_recording.has_split;
}

// Needs the posting lock, so that the recorder's segments follow in the same order.
static void append_boundary(lap_vk_event_type type, lap_vk_boundary boundary) {
  boundary.segment = wanted_segment();
  if (boundary.segment && !lap_vk_recording.segment) lap_vk_recording.has_split = false;
  if (append(type, &boundary, sizeof boundary, LAP_STR(""), 0) || !boundary.segment)
    lap_vk_recording.segment = boundary.segment;
  start_turn(boundary.now_ns);
}

void lap_vk_post_boundary(uint64_t swapchain, int64_t now_ns, int64_t running_ns) {
  pthread_mutex_lock(&posting_mutex);
  // Marks and other windows' presents lie inside the frame of the window that leads.
  const uint64_t lead = lap_vk_recording.lead_swapchain;
  const lap_vk_boundary boundary = {now_ns, swapchain, lap_vk_recording.segment, running_ns};
  if (lap_vk_recording.has_boundaries && swapchain != lead && wanted_segment() == boundary.segment)
    append(LAP_VK_BOUNDARY, &boundary, sizeof boundary, LAP_STR(""), 0);
  else
    append_boundary(LAP_VK_BOUNDARY, boundary);
  if (!lap_vk_recording.has_boundaries) lap_vk_recording.lead_swapchain = swapchain;
  lap_vk_recording.has_boundaries = true;
  pthread_mutex_unlock(&posting_mutex);
}

void lap_vk_follow_command(void) {
  if (lap_vk_recording.has_boundaries || wanted_segment() == lap_vk_recording.segment) return;
  pthread_mutex_lock(&posting_mutex);
  append_boundary(LAP_VK_SEGMENT, (lap_vk_boundary){.now_ns = lap_monotonic_ns()});
  pthread_mutex_unlock(&posting_mutex);
}

void lap_vk_burst_ends(int64_t now_ns) {
  if (lap_vk_recording.has_boundaries || !atomic_exchange(&last_submit_ns, 0)) return;
  pthread_mutex_lock(&posting_mutex);
  start_turn(now_ns);
  pthread_mutex_unlock(&posting_mutex);
}

void lap_vk_burst_goes_on(int64_t now_ns) {
  if (lap_vk_recording.has_boundaries) return;
  if (now_ns - last_submit_ns > LAP_BURST_GAP_NS || now_ns - turn_began_ns > LONGEST_TURN_NS)
    lap_vk_burst_ends(now_ns);
  last_submit_ns = now_ns;
  lap_vk_recording.failed_polls = 0;
}
