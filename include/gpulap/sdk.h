// The gpulap SDK: frame-budget logs for C and C++ programs. Link libgpulap, which needs only libc.
//
//     if (pressed_f3) LAP_SEGMENT_TOGGLE();
//     LAP_FRAME_MARK();
//     { LAP_SCOPE("physics"); step_physics(); }
//
// Frames are recorded while a segment is open, and saved in the background when it closes or the
// program exits. Under `gpulap record -- COMMAND` the command opens the segments and writes the
// file. Define LAP_DISABLE and every macro compiles to nothing, so that no library is needed.
//
// Ownership: texts are UTF-8, and are copied. The program frees nothing.
// Threads: any may call anything, but not from a signal handler.
// Units: a name ends in its unit, as in `budget_ms` and `clock_ns`.
// Failure: nothing aborts. What is lost for lack of memory is counted in the file, or told on
// standard error at the exit. lap_save_check tells of a failed save. See docs/sdk.md.
#ifndef GPULAP_SDK_H
#define GPULAP_SDK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef LAP_API
#ifdef _WIN32
#define LAP_API
#else
#define LAP_API __attribute__((visibility("default")))
#endif
#endif

// ---- Options and facts ----

// Zero is the default for each.
typedef struct lap_sdk_options {
  double budget_ms;          // 25
  const char *folder;        // for the file, made if need be; "performance"
  bool keep_starts;          // also record each call of a scope with its start, for a timeline
  bool quiet;                // do not print the outcome of a save on standard error
  int64_t (*clock_ns)(void); // a monotonic clock of your own; set it before the first segment
  // Keep only the frames around those over budget, and totals of the rest, in fixed memory. Such a
  // segment is written as it goes. Both apply from the next segment on.
  bool spikes;
  uint32_t spike_context; // frames to keep before a spike, and after it; 10. It implies `spikes`
} lap_sdk_options;

// Replaces all options. `options_bytes` is the struct's size, which lets later releases add to it.
LAP_API void lap_sdk_configure(const lap_sdk_options *options, size_t options_bytes);

// Each sets a key of the `run` row, such as "gpu", or of the rows of this and later segments, such
// as "scene".
LAP_API void lap_run_set_text(const char *key, const char *text);
LAP_API void lap_run_set_number(const char *key, double number);
LAP_API void lap_segment_set_text(const char *key, const char *text);
LAP_API void lap_segment_set_number(const char *key, double number);

// ---- Segments and frames ----

// Waits for a save that is still running, so that no save disturbs an open segment.
LAP_API void lap_segment_open(void);
// Starts a save and returns at once. The save includes the segments of any that failed before.
LAP_API void lap_segment_close(void);
LAP_API void lap_segment_toggle(void);
// Whether `gpulap record` is in charge, so that the three calls above do nothing.
LAP_API bool lap_sdk_is_under_command(void);

LAP_API extern int lap_sdk_recording_flag; // private
static inline bool lap_segment_is_open(void) {
  return __builtin_expect(__atomic_load_n(&lap_sdk_recording_flag, __ATOMIC_RELAXED), 0);
}

// Ends a frame and begins the next. Call it once a frame, whether or not a segment is open.
LAP_API void lap_frame_mark(void);
// The same, with the engine's own number for the frame that begins.
LAP_API void lap_frame_mark_numbered(int64_t engine_frame);
// Gives the frame in progress its number, for a program that marks none between segments.
LAP_API void lap_frame_set_number(int64_t engine_frame);

typedef enum lap_save_state {
  LAP_SAVE_NONE,
  LAP_SAVE_RUNNING,
  LAP_SAVE_DONE,
  LAP_SAVE_FAILED
} lap_save_state;

// How the latest save went. `text` may be NULL; it gets the file's path, or what went wrong.
LAP_API lap_save_state lap_save_check(char *text, size_t text_bytes);
LAP_API lap_save_state lap_save_wait(char *text, size_t text_bytes);

// ---- Scopes, markers and counters ----

// Equal texts give equal names, which last as long as the process.
typedef uint32_t lap_name;
LAP_API lap_name lap_name_of(const char *text);

typedef struct lap_scope {
  void *tally; // private; NULL if the scope is not recorded
  uint64_t start_ticks;
} lap_scope;

// End each scope once, on the thread that began it. Scopes may nest, recurse and span frames.
LAP_API lap_scope lap_scope_begin(lap_name name);
LAP_API void lap_scope_end(lap_scope scope);

// Says that something happened in this frame.
LAP_API void lap_marker_add(lap_name name);
// Counters start each frame at 0. The one called "still_count" also marks "still_generated".
LAP_API void lap_counter_add(lap_name name, double amount);
LAP_API void lap_counter_set(lap_name name, double value);

// ---- Viewports ----

// Defines a viewport, or any other render pass, in the open segment and in later ones.
LAP_API void lap_viewport_register(uint64_t id, const char *path, const char *name);
// Leaves it out of later segments.
LAP_API void lap_viewport_unregister(uint64_t id);

// The latest readings of a viewport's timers, from whichever frame they came.
typedef struct lap_observation {
  uint64_t viewport_id;
  uint32_t width;
  uint32_t height;
  bool draw_requested;
  double cpu_ms; // anything but a finite number above 0 is recorded as null
  double gpu_ms;
} lap_observation;

LAP_API void lap_viewport_observe(const lap_observation *observation);
// Adds your own time spent on profiling, such as reading timers, to the frame's recorder_cpu_ms.
LAP_API void lap_overhead_add(double ms);

// ---- Behind the macros ----

static inline lap_name lap_cached_name(lap_name *cache, const char *text) {
  lap_name name = __atomic_load_n(cache, __ATOMIC_RELAXED);
  if (__builtin_expect(!name, 0))
    __atomic_store_n(cache, name = lap_name_of(text), __ATOMIC_RELAXED);
  return name;
}

static inline lap_scope lap_cached_scope_begin(lap_name *cache, const char *text) {
  const lap_scope none = {NULL, 0};
  return lap_segment_is_open() ? lap_scope_begin(lap_cached_name(cache, text)) : none;
}

static inline void lap_scope_end_at(const lap_scope *scope) {
  if (__builtin_expect(scope->tally != NULL, 0)) lap_scope_end(*scope);
}

#ifdef __cplusplus
}
#endif

// ---- Macros. A `text` is looked up once, so it must be the same every time. ----

#ifdef LAP_DISABLE
#define LAP_CALL(...) ((void)0)
#define LAP_CONFIGURE(...) ((void)0)
#define LAP_SCOPE(text) ((void)0)
#define LAP_SCOPE_BEGIN(variable, text) ((void)0)
#define LAP_SCOPE_END(variable) ((void)0)
#define LAP_MARKER(text) ((void)0)
#define LAP_COUNTER_ADD(text, amount) ((void)sizeof(amount))
#define LAP_COUNTER_SET(text, value) ((void)sizeof(value))
#else
// For any function of this header: LAP_CALL(lap_run_set_text("gpu", name)).
#define LAP_CALL(...) ((void)(__VA_ARGS__))
// LAP_CONFIGURE(.budget_ms = 16.7, .folder = "logs")
#define LAP_CONFIGURE(...)                                                                         \
  do {                                                                                             \
    _Pragma("GCC diagnostic push")                                                                 \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                         \
            const lap_sdk_options lap_options_ = {__VA_ARGS__};                                    \
    _Pragma("GCC diagnostic pop") lap_sdk_configure(&lap_options_, sizeof lap_options_);           \
  } while (0)
// Lasts to the end of the block, however that is left.
#define LAP_SCOPE(text) LAP_SCOPE_NUMBERED_(__COUNTER__, text)
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define LAP_SCOPE_BEGIN(variable, text)                                                            \
  static lap_name lap_name_##variable;                                                             \
  const lap_scope variable = lap_cached_scope_begin(&lap_name_##variable, text)
// NOLINTEND(bugprone-macro-parentheses)
#define LAP_SCOPE_END(variable) lap_scope_end_at(&(variable))
#define LAP_MARKER(text) LAP_WITH_NAME_(lap_marker_add(lap_cached_name(&lap_name_, text)))
#define LAP_COUNTER_ADD(text, amount)                                                              \
  LAP_WITH_NAME_(lap_counter_add(lap_cached_name(&lap_name_, text), (double)(amount)))
#define LAP_COUNTER_SET(text, value)                                                               \
  LAP_WITH_NAME_(lap_counter_set(lap_cached_name(&lap_name_, text), (double)(value)))

#define LAP_SCOPE_NUMBERED_(number, text) LAP_SCOPE_DECLARE_(number, text)
#define LAP_SCOPE_DECLARE_(number, text)                                                           \
  static lap_name lap_name_##number;                                                               \
  __attribute__((cleanup(lap_scope_end_at), unused)) const lap_scope lap_scope_##number =          \
      lap_cached_scope_begin(&lap_name_##number, text)
#define LAP_WITH_NAME_(call)                                                                       \
  do {                                                                                             \
    static lap_name lap_name_;                                                                     \
    if (lap_segment_is_open()) (call);                                                             \
  } while (0)
#endif

#define LAP_SEGMENT_OPEN() LAP_CALL(lap_segment_open())
#define LAP_SEGMENT_CLOSE() LAP_CALL(lap_segment_close())
#define LAP_SEGMENT_TOGGLE() LAP_CALL(lap_segment_toggle())
#define LAP_FRAME_MARK() LAP_CALL(lap_frame_mark())
#define LAP_STILL() LAP_COUNTER_ADD("still_count", 1)

#endif
