// One frame. Every recorder produces this type, the writer turns it into a capture's `frame` row,
// and the decoder turns that row back into it.
#ifndef LAP_CAPTURE_FRAME_H
#define LAP_CAPTURE_FRAME_H

#include "base/string_table.h"
#include "base/units.h"
#include "capture/causes.h"
#include "capture/draws.h"

// A frame that only jitters around 60 Hz is within this, and one that misses a refresh is not.
#define LAP_DEFAULT_BUDGET_NS (25 * LAP_MS_NS)
// From this step on, a GPU clock is too coarse to time one short pass.
#define LAP_COARSE_STEP_NS (10 * LAP_US_NS)

enum { LAP_MOST_FRAME_CAUSES = 64 };

// What GPU time is divided into.
typedef enum {
  LAP_DETAIL_PASS,
  LAP_DETAIL_GROUP,
  LAP_DETAIL_DISPATCH,
  LAP_DETAIL_DRAW,
  LAP_DETAIL_COUNT
} lap_detail;

typedef enum {
  LAP_COMMAND_RENDER,
  LAP_COMMAND_COMPUTE,
  LAP_COMMAND_COPY,
  LAP_COMMAND_UPLOAD,
  LAP_COMMAND_KIND_COUNT
} lap_command_kind;

// Whether a command has times, or why not.
typedef enum {
  LAP_TIMED,
  LAP_UNTIMED_NO_TIMER,    // the device has no timestamp queries
  LAP_UNTIMED_NO_SLOT,     // every query set was busy
  LAP_UNTIMED_OWN_QUERIES, // the program's own timestamps were there, and could not be read
  LAP_UNTIMED_BAD_STAMP,   // zero, reversed, stale or impossible
  LAP_UNTIMED_LOST,        // the readback failed, as on device loss
  LAP_UNTIMED_LATE,        // the readback had not come back
  LAP_UNTIMED_DISJOINT,    // the GPU said that its timers had been disturbed
  LAP_TIMING_COUNT
} lap_timing;

// Only a complete frame has GPU totals; the others would understate them.
typedef enum {
  LAP_GPU_NONE,
  LAP_GPU_COMPLETE,
  LAP_GPU_DROPPED,
  LAP_GPU_LATE,
  LAP_GPU_LOST,
  LAP_GPU_STATUS_COUNT
} lap_gpu_status;

// What set a frame's boundaries.
typedef enum {
  LAP_FRAME_CALLBACK,
  LAP_FRAME_BURST,
  LAP_FRAME_PRESENT,
  LAP_FRAME_MARK,
  LAP_FRAME_SOURCE_COUNT
} lap_frame_source;

// The names that files and flags use for the enums above.
#define LAP_DETAIL_WORDS "pass|group|dispatch|draw"
extern const char *const lap_detail_names[LAP_DETAIL_COUNT];
extern const char *const lap_command_kind_names[LAP_COMMAND_KIND_COUNT];
extern const char *const lap_timing_names[LAP_TIMING_COUNT];
extern const char *const lap_gpu_status_names[LAP_GPU_STATUS_COUNT];
extern const char *const lap_frame_source_names[LAP_FRAME_SOURCE_COUNT];

// Time under one name in one frame.
typedef struct {
  lap_string_id name;
  uint32_t calls;
  int64_t duration_ns;
} lap_part;

typedef LAP_ARRAY(lap_part) lap_parts;

typedef struct {
  lap_string_id name;  // its part at the frame's detail
  lap_string_id pass;  // its name at detail `pass`
  lap_string_id group; // the debug groups around it, or 0
  lap_string_id label; // as the program gave it, or 0
  uint32_t calls;      // dispatches that `name` stands for, else 1
  // Estimated parts of own_ns, in the frame's `shares`. They replace `name` where present.
  uint32_t first_share;
  uint32_t share_count;
  uint32_t device;
  lap_command_kind kind;
  lap_timing timing;
  // Set if timed. They count from the device's first timestamp. Where a timer gives only a length,
  // as in WebGL, the first two are LAP_UNKNOWN_NS.
  int64_t begin_ns;
  int64_t end_ns;
  int64_t own_ns;
} lap_command;

static inline bool lap_command_has_start(const lap_command *command) {
  return command->timing == LAP_TIMED && command->begin_ns != LAP_UNKNOWN_NS;
}

// Of a timed command: its full length, with the part that earlier commands cover.
static inline int64_t lap_command_span_ns(const lap_command *command) {
  return lap_command_has_start(command) ? command->end_ns - command->begin_ns : command->own_ns;
}

// A part's name, with the name that version 0.1 gave it. Limits and captures of that version match
// through these.
typedef struct {
  lap_string_id name, former;
} lap_rename;
typedef LAP_ARRAY(lap_rename) lap_renames;

// One call of `queue.submit`. Its commands follow those of the submit before it.
typedef struct {
  int64_t began_ns;
  uint32_t command_count;
} lap_submit_time;

// One run of a callback or a scope.
typedef struct {
  lap_string_id name;
  int64_t thread; // a negative value is minus the id of its name, for logs that name their threads
  int64_t start_ns, duration_ns;
} lap_cpu_span;

typedef struct {
  lap_string_id name;
  double value;
} lap_counter;

// The latest readings of a game viewport's timers. They were read in this frame, and measure an
// earlier one. The SDK sends this struct as it is, so it may only gain members at its end.
typedef struct {
  uint64_t viewport_id;
  int64_t observed_ns;
  int64_t cpu_ns; // this and the next may be LAP_UNKNOWN_NS
  int64_t gpu_ns;
  uint32_t width;
  uint32_t height;
  uint64_t draw_requested;
} lap_viewport_reading;

// It owns its arrays, and borrows its tables of names. A zeroed frame is empty.
typedef struct {
  uint32_t index;   // as its recorder counts frames
  int64_t start_ns; // these and all other CPU times are on the program's monotonic clock
  int64_t end_ns;
  lap_frame_source source;
  bool partial;    // it was cut short, so its length is not a whole frame's
  bool split;      // passes were split, which makes it slower than the program's other frames
  bool cut_off;    // it had stalled, and never ended, so its length is a lower bound
  int64_t idle_ns; // in which frame callbacks came on time and drew nothing
  // Of a burst that ends a run: from the program's first call for the run until it had the result,
  // or else until the GPU had finished. 0 if unknown.
  int64_t run_ns;

  // The GPU's work.
  const lap_strings *gpu_names; // NULL if no GPU probe saw the frame
  lap_detail detail;
  lap_gpu_status gpu_status;
  uint32_t submits;
  LAP_ARRAY(lap_command) commands; // in submission order
  lap_parts shares;
  LAP_ARRAY(double) share_triangles; // by share; it ends with the last share of a render pass
  LAP_ARRAY(lap_submit_time) submit_times;
  int64_t latency_ns;  // from its last submit until the GPU had finished it; 0 if unknown. It is a
                       // lower bound if a command has no start
  lap_renames renames; // those that no earlier frame had

  // What else the GPU probe saw. Its names are in `gpu_names`.
  lap_causes causes;    // evidence of what held the frame up; no two overlap
  uint32_t count_kinds; // how many of `counts` are known. A decoded frame has them in `counters`
  double counts[LAP_COUNT_KINDS];
  lap_resource_groups resources; // the largest, in a frame now and then
  lap_draw_list draws;           // also now and then; it replaces the list before

  // The CPU's work, and what the program said about the frame.
  const lap_strings *cpu_names;
  bool has_scopes; // scopes nest and run on many threads, so unlike callbacks they have no total
  lap_parts cpu_parts; // each name once
  lap_parts measures;  // scopes that a page timed itself; they add nothing to the callbacks' total
  LAP_ARRAY(lap_cpu_span) spans;
  LAP_ARRAY(lap_string_id) markers;
  LAP_ARRAY(lap_counter) counters;
  LAP_ARRAY(lap_viewport_reading) observations;

  // Its place in a capture. The code that receives the frame sets these.
  uint32_t segment;
  int64_t engine_frame;    // the number that the user sees
  int64_t clock_offset_ns; // added to the frame's CPU times to put them on the capture's clock
  int64_t budget_ns;
  int64_t recorder_ns; // the recorder's own CPU time; LAP_UNKNOWN_NS if it was not measured
} lap_frame;

// What is known of one device's timestamps.
typedef struct {
  uint32_t device;
  uint32_t resets;       // times that the counter jumped and was anchored again
  uint64_t origin_ticks; // the raw timestamp at time 0
  int64_t step_ns;       // every timestamp so far is a multiple of this apart; 0 while unknown
  bool wrong_rate;       // it disagrees with the CPU's clock, so its unit is in doubt
} lap_clock_facts;

// The id, in `spans`, of the one thread of a page, worker or script.
enum { LAP_SCRIPT_THREAD = 1 };

// Empties a frame and keeps its memory.
void lap_frame_clear(lap_frame *frame);
void lap_frame_free(lap_frame *frame);

static inline double lap_share_triangles(const lap_frame *frame, uint32_t share) {
  return share < frame->share_triangles.count ? frame->share_triangles.items[share] : 0;
}
// Set the shares in rising order. Returns false if memory runs out.
bool lap_share_set_triangles(lap_frame *frame, uint32_t share, double triangles);

int64_t lap_parts_total_ns(const lap_parts *parts);
// Adds to the part of that name, or makes it. Linear in the parts. Returns false if memory runs
// out.
bool lap_parts_add(lap_parts *parts, lap_part part);

// The sum of own times over all devices; unknown unless the frame's GPU status is complete.
int64_t lap_frame_busy_ns(const lap_frame *frame);

// The sum of the callbacks' times; unknown for a frame with scopes or without callbacks.
int64_t lap_frame_callbacks_ns(const lap_frame *frame);

// Only measured frames count in rates, percentiles and means. These macros take a lap_frame, or its
// row in the frame table.
#define LAP_IS_MEASURED(frame) (!(frame)->partial && !(frame)->split)
#define LAP_IS_OVER_BUDGET(frame, frame_ns, budget_ns)                                             \
  (LAP_IS_MEASURED(frame) && (frame_ns) > (budget_ns))

#endif
