// Scopes take no lock and append nothing. Each thread keeps a running total for each name that it
// uses, and a frame boundary takes the difference. A total counts an open scope up to the moment at
// which it is read, so a scope that crosses a boundary is divided at it.
#include "os/this_process.h"
#include "sdk/state.h"

enum { PAGE_TALLIES = 128, PAGE_COUNT = LAP_MOST_GAME_NAMES / PAGE_TALLIES, BLOCK_SPANS = 1024 };

// One thread's use of one name.
typedef struct tally {
  // Twice the ticks spent. While a scope is open, less twice its start, plus 1. One word, so that
  // a boundary always reads a state that was true.
  _Atomic uint64_t total;
  _Atomic uint32_t calls;
  uint32_t depth; // only the outermost call of a recursion is timed
  lap_name name;  // 0 until the thread first uses it
  // The boundary's own.
  uint32_t seen_calls;
  uint64_t seen_total;
  struct tally *next;
} tally;

// A queue from one thread to the boundary. Spans are in the order of their ends.
typedef struct span_block {
  struct span_block *_Atomic next; // once it is set, `count` is final
  _Atomic uint32_t count;
  uint32_t thread_id;
  lap_name thread_name;
  uint64_t start_base_ticks, end_base_ticks;
  lap_game_tick_span spans[BLOCK_SPANS];
} span_block;

// When its thread ends it goes to the next new one, so memory follows the most threads at a time.
typedef struct thread_state {
  tally *pages[PAGE_COUNT];
  span_block *filling;
  uint32_t room; // for spans of this thread in `filling`
  uint32_t thread_id;
  lap_name thread_name;
  _Atomic uint32_t lost_spans;
  atomic_bool is_in_use; // clearing it hands the state over
  // Under the lock.
  tally *tallies;
  span_block *draining;
  uint32_t drained_count;
  struct thread_state *next;
} thread_state;

LAP_THREAD_VALUE(thread_state *, own_state)
static thread_state *all_states;
static pthread_key_t ending_key;
static bool has_ending_key;

#define LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
// For an atomic that one thread writes; it takes no bus lock.
#define ADD(atomic, amount)                                                                        \
  atomic_store_explicit(&(atomic), LOAD(atomic) + (amount), memory_order_relaxed)

// A block holds the spans of one thread, so the caller's go into a new one.
static void take_state(thread_state *state) {
  state->is_in_use = true;
  state->thread_id = lap_thread_id();
  state->room = 0;
}

static void retire(thread_state *state) {
  for (tally *used = state->tallies; used; used = used->next) {
    if (LOAD(used->total) % 2) ADD(used->total, 2 * lap_ticks_now() - 1);
    used->depth = 0;
  }
  state->is_in_use = false;
}

// It must take no lock: Windows calls it under locks that starting or joining a thread needs. Only
// this thread adds to its list of tallies, so it can read the list.
static void end_thread(void *state) {
  set_own_state(NULL);
  retire(state);
}

void lap_scopes_forget_other_threads(void) {
  for (thread_state *state = all_states; state; state = state->next)
    if (state != own_state()) retire(state);
  if (own_state()) take_state(own_state());
}

static thread_state *adopt_state(lap_name thread_name) {
  thread_state *state = all_states;
  while (state && state->is_in_use) state = state->next;
  if (!state && (state = lap_counted(calloc(1, sizeof *state)))) {
    state->next = all_states;
    all_states = state;
  }
  if (!state) return NULL;
  take_state(state);
  state->thread_name = thread_name;
  has_ending_key = has_ending_key || pthread_key_create(&ending_key, end_thread) == 0;
  if (has_ending_key) pthread_setspecific(ending_key, state);
  return state;
}

static lap_name name_own_thread(void) {
  char text[LAP_THREAD_NAME_BYTES];
  lap_get_thread_name(text);
  return lap_name_of(text);
}

static tally *add_tally(thread_state *state, lap_name name) {
  tally **page = &state->pages[name / PAGE_TALLIES];
  if (!*page && !(*page = lap_counted(calloc(PAGE_TALLIES, sizeof **page)))) return NULL;
  tally *added = &(*page)[name % PAGE_TALLIES];
  if (added->name) return added; // the state's previous thread had it
  added->name = name;
  added->next = state->tallies;
  return state->tallies = added;
}

__attribute__((noinline, cold)) static tally *first_use(lap_name name) {
  const lap_name thread_name = own_state() ? 0 : name_own_thread();
  tally *added = NULL;
  lap_sdk_lock();
  if (name && name < lap_sdk.name_states.count) {
    if (!own_state()) set_own_state(adopt_state(thread_name));
    if (own_state()) added = add_tally(own_state(), name);
    lap_sdk.lost_records += !added;
  }
  lap_sdk_unlock();
  return added;
}

lap_scope lap_scope_begin(lap_name name) {
  if (!__atomic_load_n(&lap_sdk_recording_flag, __ATOMIC_ACQUIRE)) return (lap_scope){0};
  const thread_state *state = own_state();
  tally *page = state ? state->pages[name / PAGE_TALLIES % PAGE_COUNT] : NULL;
  tally *own = page ? &page[name % PAGE_TALLIES] : NULL;
  if (__builtin_expect(!own || !own->name, 0) && !(own = first_use(name))) return (lap_scope){0};
  ADD(own->calls, 1);
  const uint64_t now_ticks = lap_ticks_now();
  if (own->depth++ == 0) ADD(own->total, 1 - 2 * now_ticks);
  return (lap_scope){own, now_ticks};
}

// Returns false if the block that is being filled has no room, or cannot express these times.
static inline bool put_span(thread_state *state, lap_name name, uint64_t start_ticks,
                            uint64_t end_ticks) {
  if (!state->room) return false;
  span_block *block = state->filling;
  start_ticks -= block->start_base_ticks;
  end_ticks -= block->end_base_ticks;
  if ((start_ticks | end_ticks) > UINT32_MAX) return false;
  const uint32_t count = BLOCK_SPANS - state->room--;
  block->spans[count] =
      (lap_game_tick_span){(uint32_t)start_ticks, (uint32_t)end_ticks, (uint16_t)name};
  atomic_store_explicit(&block->count, count + 1, memory_order_release);
  return true;
}

__attribute__((noinline, cold)) static void put_span_in_new_block(thread_state *state,
                                                                  lap_name name,
                                                                  uint64_t start_ticks,
                                                                  uint64_t end_ticks) {
  span_block *block = lap_counted(malloc(sizeof *block));
  if (!block) {
    state->lost_spans++;
    return;
  }
  atomic_init(&block->next, NULL);
  atomic_init(&block->count, 0);
  block->thread_id = state->thread_id;
  block->thread_name = state->thread_name;
  block->start_base_ticks = start_ticks - UINT32_MAX / 2; // the scopes around it began earlier
  block->end_base_ticks = end_ticks;
  if (state->filling) {
    state->filling->next = block;
  } else {
    lap_sdk_lock();
    state->draining = block;
    lap_sdk_unlock();
  }
  state->filling = block;
  state->room = BLOCK_SPANS;
  put_span(state, name, start_ticks, end_ticks);
}

void lap_scope_end(lap_scope scope) {
  tally *own = scope.tally;
  if (!own || own->depth == 0) return;
  const uint64_t now_ticks = lap_ticks_now();
  if (--own->depth == 0) ADD(own->total, 2 * now_ticks - 1);
  thread_state *state = LOAD(lap_sdk_keeps_starts) ? own_state() : NULL;
  if (state && !put_span(state, own->name, scope.start_ticks, now_ticks))
    put_span_in_new_block(state, own->name, scope.start_ticks, now_ticks);
}

// ---- At a boundary ----

static double ns_per_tick(int64_t ns, uint64_t ticks) {
  return (int64_t)ticks > 0 ? (double)ns / (double)ticks : 0;
}

static void collect_tally(tally *used, uint64_t end_ticks, int64_t frame_ns, double tick_ns) {
  const uint32_t calls = LOAD(used->calls) - used->seen_calls;
  const uint64_t word = LOAD(used->total);
  const uint64_t total = word % 2 ? word - 1 + 2 * end_ticks : word;
  // A scope that began just after the boundary was read makes the total seem to step back.
  const int64_t ticks = LAP_MAX((int64_t)(total - used->seen_total), 0) / 2;
  if (!calls && !ticks) return;
  used->seen_calls += calls;
  if (!lap_sdk.segment) {
    used->seen_total += 2 * (uint64_t)ticks;
    return;
  }
  // One that ended just after it brings time of the next frame, which is left for that frame.
  const int64_t frame_ticks = LAP_MAX((int64_t)(end_ticks - lap_sdk.frame_start.ticks), 0);
  used->seen_total += 2 * (uint64_t)LAP_MIN(ticks, frame_ticks);
  const lap_game_scope scope = {used->name, calls,
                                LAP_MIN(lap_ns_of_ticks(ticks, tick_ns), frame_ns)};
  if (lap_sdk_define_name(used->name)) lap_sdk_record(LAP_GAME_SCOPE, &scope, sizeof scope);
}

// Any of the thread's names may be among its spans, and that is quicker than to look at each span.
static bool define_names(const thread_state *state) {
  for (const tally *used = state->tallies; used; used = used->next)
    if (!lap_sdk_define_name(used->name)) return false;
  return true;
}

// Records the spans of the block that is being drained, up to the index `past`.
static void record_spans(const thread_state *state, uint32_t past, lap_moment end) {
  const span_block *block = state->draining;
  // A span may reach far back, so its rate is that of the whole segment.
  const lap_game_tick_spans head = {
      block->thread_id,
      block->thread_name,
      end.ns,
      end.ticks,
      ns_per_tick(end.ns - lap_sdk.opened.ns, end.ticks - lap_sdk.opened.ticks),
      block->start_base_ticks,
      block->end_base_ticks};
  if (lap_sdk_define_name(block->thread_name))
    lap_sdk_record_list(LAP_GAME_TICK_SPANS, &head, sizeof head,
                        (lap_str){(const char *)&block->spans[state->drained_count],
                                  (past - state->drained_count) * sizeof *block->spans});
}

static void collect_spans(thread_state *state, lap_moment end) {
  if (LOAD(state->lost_spans)) lap_sdk.lost_records += atomic_exchange(&state->lost_spans, 0);
  bool has_names = false;
  for (span_block *block; (block = state->draining);) {
    span_block *next = block->next;
    const uint32_t count = block->count;
    // What ended after the boundary is the next frame's, and a busy thread cannot keep this loop
    // going.
    uint32_t past = count;
    while (past > state->drained_count &&
           (int64_t)(block->end_base_ticks + block->spans[past - 1].end_ticks - end.ticks) > 0)
      past--;
    if (lap_sdk.segment && past > state->drained_count &&
        (has_names = has_names || define_names(state)))
      record_spans(state, past, end);
    state->drained_count = past;
    if (past < count || !next) return;
    state->draining = next;
    state->drained_count = 0;
    free(block);
  }
}

void lap_scopes_collect(lap_moment end, int64_t frame_ns) {
  const double tick_ns = ns_per_tick(frame_ns, end.ticks - lap_sdk.frame_start.ticks);
  // All totals are read before any span, so that they are read close to the boundary.
  for (thread_state *state = all_states; state; state = state->next)
    for (tally *used = state->tallies; used; used = used->next)
      collect_tally(used, end.ticks, frame_ns, tick_ns);
  for (thread_state *state = all_states; state; state = state->next) collect_spans(state, end);
}
