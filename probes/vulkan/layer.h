// The Vulkan layer's records of instances, devices and queues, and what its files share.
//
// The layer has two sides. Hooks run on the program's threads: they write timestamps, and post
// events (events.h). A thread of the layer's own replays those events to the recorder, and reads
// the timestamps from mapped memory (replay.h). So recording a command takes no lock, and no hook
// waits for the GPU or for the recorder.
#ifndef LAP_VULKAN_LAYER_H
#define LAP_VULKAN_LAYER_H

#include "base/hash.h"
#include "host/host.h"
#include "vulkan/command_buffers.h"
#include "vulkan/pages.h"

#define LAP_VK_ID(handle) ((uint64_t)(uintptr_t)(handle))

typedef struct {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr next_lookup;
  lap_vk_instance_functions next;
  bool has_properties2;     // by its version or by the extension
  const char *label_advice; // for an engine that is known to hold its labels back; else NULL
} lap_vk_instance;

typedef struct {
  VkQueueFlags flags;
  uint32_t valid_bits;
  uint32_t queue_count; // that the program has
  bool is_timed;
} lap_vk_family;

typedef struct lap_vk_queue {
  struct lap_vk_device *device;
  _Atomic(VkQueue) handle; // once the program has asked for it
  VkDeviceQueueCreateFlags flags;
  uint32_t family, index;

  pthread_mutex_t mutex; // held through a submit; guards the rest of this group
  int64_t calibrated_ns, calibration_interval_ns;
  lap_vk_pages pages;
  lap_vk_blocks queries;                      // of one of the layer's own command buffers
  LAP_ARRAY(VkCommandBufferSubmitInfo) infos; // the command buffers to pass on, in two forms
  LAP_ARRAY(VkCommandBuffer) handles;
  LAP_ARRAY(VkSubmitInfo) batches;
  LAP_ARRAY(VkSubmitInfo2) batches2;

  // Submits with timestamps are numbered from 1.
  _Atomic uint64_t submitted_serial;
  const lap_vk_result *_Atomic last_result; // of that submit
  _Atomic uint64_t read_serial;
  _Atomic uint64_t spoiled_serial; // another queue may have overwritten the queries up to here

  struct lap_vk_replayed_queue *replayed; // under the host's lock
} lap_vk_queue;

typedef struct lap_vk_device {
  lap_vk_device_functions next;
  VkDevice handle;
  VkPhysicalDevice physical;
  const lap_vk_instance *instance;
  PFN_vkGetDeviceProcAddr next_lookup;
  PFN_vkSetDeviceLoaderData set_loader_data;
  bool is_recorded; // else the layer stays out of its calls
  bool plays_debug_marker;
  bool hides_calibration; // the layer enabled that extension, and the program did not
  bool can_calibrate;
  int process_id; // a forked child has its own recording, which this device is no part of
  lap_detail detail;
  VkPhysicalDeviceProperties properties;
  char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
  VkPhysicalDeviceMemoryProperties memory;
  LAP_ARRAY(lap_vk_family) families;
  LAP_ARRAY(lap_vk_queue) queues; // all that the program asked for. It never grows
  lap_vk_buffer unknown_buffer;   // stands in for a command buffer that has no record
  atomic_bool is_lost;
  atomic_bool uses_device_group;

  pthread_mutex_t mutex; // guards the rest
  LAP_ARRAY(lap_vk_pool *) pools;
  LAP_ARRAY(VkQueryPool) query_pools;
  lap_vk_blocks free_blocks;
} lap_vk_device;

// Why work was not timed. The layer says each once.
typedef enum {
  LAP_VK_NO_TIMESTAMPS,
  LAP_VK_TRANSFER_QUEUE,
  LAP_VK_RECORDED_EARLIER,
  LAP_VK_NO_QUERIES,
  LAP_VK_ON_TWO_QUEUES,
  LAP_VK_DEVICE_GROUP,
  LAP_VK_PROTECTED,
  LAP_VK_UNWRAPPED,
  LAP_VK_GAP_COUNT
} lap_vk_gap;

// What the program's threads know of the recording. It needs no lock.
typedef struct {
  _Atomic uint32_t segment;        // the open one, or 0. The recorder follows when it replays
  atomic_bool has_boundaries;      // a present or a frame mark has come
  atomic_bool is_over;             // the command has gone, or the process is exiting
  _Atomic uint64_t lead_swapchain; // the key of the one whose presents end frames, or 0 for marks
  atomic_bool splits;              // this frame's passes are timed piece by piece
  atomic_bool has_split;           // some pass, in this segment
  _Atomic uint32_t split_turns; // frames that the recorder wants split, and that are still to come
  _Atomic uint32_t descriptor_sets; // allocated since the last submit
  _Atomic uint32_t failed_polls;    // of fences, since the last submit
} lap_vk_recording_state;

extern lap_vk_recording_state lap_vk_recording;

// ---- Payloads of events ----

typedef struct {
  lap_vk_queue *queue;
  int64_t began_ns;
  uint32_t event_count; // in units
  uint32_t descriptor_sets;
  uint32_t gaps;      // a bit for each lap_vk_gap
  bool is_incomplete; // it has work that its events do not show
  bool is_split;      // it is slowed by timestamps that other frames do not have
  uint64_t serial;    // 0 if it has no results
  lap_vk_page *page;
  lap_vk_result *results;
  uint32_t result_count;
} lap_vk_submit;

typedef struct {
  lap_vk_queue *queue;
  bool is_end;
} lap_vk_queue_label;

// The queue's clock read `ticks` at some moment between the two CPU times.
typedef struct {
  lap_vk_queue *queue;
  uint64_t ticks;
  int64_t earliest_ns, latest_ns;
} lap_vk_calibration;

typedef struct {
  int64_t now_ns;
  uint64_t swapchain; // its key; 0 for a frame mark
  uint32_t segment;
  int64_t running_ns; // CPU time of the presenting thread since its last present, or 0
} lap_vk_boundary;

typedef struct {
  int64_t start_ns, end_ns;
  lap_wait_kind kind;
  bool drained_gpu; // the GPU had work at its start, and none at its end
} lap_vk_wait;

typedef struct {
  uint64_t key;    // from lap_vk_key
  uint64_t parent; // the key of a view's image, or of a pipeline's last shader; a surface
  VkObjectType type;
  // When it was made, for objects that take time, and whether that thread works on frames.
  int64_t start_ns, end_ns;
  bool holds_up_frame;
  double bytes; // of memory, a buffer or a shader's code
  uint32_t width, height;
  VkFormat format;
  bool is_canvas;
  VkBufferUsageFlags usage; // of a buffer that only transfers use; else 0
  uint32_t level;           // the first mip level of a view
  bool is_still_paced;      // a swapchain that a measurement could not free from the display
  VkPrimitiveTopology topology;
  bool has_dynamic_topology;
  uint32_t code_hash;
  // The data is a pipeline's two entry points with a NUL between, the keys of a framebuffer's
  // views, or the name of memory's heap.
} lap_vk_object_facts;

// Handles are unique only within a device and a type.
static inline uint64_t lap_vk_key(const lap_vk_device *device, VkObjectType type, uint64_t handle) {
  return lap_hash_mix(lap_hash_mix(LAP_VK_ID(device), (uint64_t)type), handle) >> 1 | 1;
}

// ---- entry.c ----

// The loader gives an instance and its physical devices one dispatch table, and so a device and its
// queues and command buffers.
static inline uint64_t lap_vk_dispatch_key(const void *handle) {
  return LAP_VK_ID(*(void *const *)handle);
}

extern lap_handles lap_vk_dispatchers; // instances and devices, by that key

static inline lap_vk_instance *lap_vk_instance_of(const void *handle) {
  return lap_handles_find(&lap_vk_dispatchers, lap_vk_dispatch_key(handle));
}

static inline lap_vk_device *lap_vk_device_of(const void *handle) {
  return lap_handles_find(&lap_vk_dispatchers, lap_vk_dispatch_key(handle));
}

static inline lap_vk_buffer *lap_vk_buffer_of(VkCommandBuffer handle) {
  lap_vk_buffer *buffer = lap_handles_find(&lap_vk_buffers, LAP_VK_ID(handle));
  return buffer ? buffer : &lap_vk_device_of(handle)->unknown_buffer;
}

void lap_vk_load_instance_functions(lap_vk_instance *instance);
void lap_vk_load_device_functions(lap_vk_device *device);
// The first struct of that type in a pNext chain, or NULL.
const void *lap_vk_find_in_chain(const void *chain, VkStructureType type);

// ---- instances.c, devices.c ----

bool lap_vk_lists(const char *const *names, uint32_t count, const char *name);
// Whether the driver or a later layer has the device extension.
bool lap_vk_driver_has(VkPhysicalDevice physical, const char *extension);
// NULL for a queue that the layer does not know.
lap_vk_queue *lap_vk_queue_of(VkQueue handle);
// Returns `result`, after noting a lost device.
VkResult lap_vk_note_result(lap_vk_device *device, VkResult result);

// ---- posting.c. Nothing here needs the host's lock. ----

void lap_vk_post(lap_vk_event_type type, const void *payload, size_t payload_bytes, lap_str data);
// Posts the submit, and returns where its commands' events go, or NULL if memory runs out. Fill
// them in and then call lap_vk_end_post, whatever the result.
lap_vk_event *lap_vk_begin_post(const lap_vk_submit *submit);
void lap_vk_end_post(void);
// Swaps the events so far for an emptied array. Returns false if some were lost.
bool lap_vk_take_posted(lap_vk_events *events);
// A present of the swapchain with that key, or with 0 a frame mark.
void lap_vk_post_boundary(uint64_t swapchain, int64_t now_ns, int64_t running_ns);
// Opens or closes a segment if the command asks for that, in a program with no frame boundaries.
void lap_vk_follow_command(void);
// The command has asked for a segment, though it may not have opened yet.
bool lap_vk_segment_is_near(void);
// In a program with no frame boundaries, these two find where a frame's turn to be split starts.
void lap_vk_burst_goes_on(int64_t now_ns);
void lap_vk_burst_ends(int64_t now_ns);
void lap_vk_forget_posted(void);

// ---- worker.c. Do not hold the host's lock. ----

// Whether a command wants the layer in this process.
bool lap_vk_is_wanted(void);
// Before a device is made: whether the layer is to record it, and not the WebGPU probe or nothing.
bool lap_vk_takes_lead(const lap_vk_device *device);
// After it was made. Returns false if the recording cannot start.
bool lap_vk_adopt_device(lap_vk_device *device);
// Reads the device's last timestamps. Its work must have finished.
void lap_vk_retire_device(lap_vk_device *device);
// Call it after posting what may end a frame. The SDK must cut its scopes there at once.
void lap_vk_keep_sdk_in_step(void);

// ---- calibration.c ----

// Posts a reading of both clocks if one is due. Needs the queue's lock.
void lap_vk_calibrate(lap_vk_queue *queue, int64_t now_ns);

// ---- waits.c ----

// Whether this thread records, submits or presents, so that what blocks it holds up a frame.
extern _Thread_local bool lap_vk_is_frame_thread;
void lap_vk_post_wait(lap_vk_wait wait);
// Whether the GPU has finished that submit of the queue, whose last result is given.
bool lap_vk_is_done(const lap_vk_queue *queue, uint64_t serial, const lap_vk_result *last);

// ---- objects.c ----

void lap_vk_post_object(const lap_vk_object_facts *facts, lap_str data);
void lap_vk_post_destroy(const lap_vk_device *device, VkObjectType type, uint64_t handle);

#endif
