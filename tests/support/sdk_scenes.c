#include "support/sdk_scenes.h"

#include "base/array.h"
#include "base/units.h"
#include "gpulap/sdk.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <sys/resource.h>
#include <sys/wait.h>
#endif

void require(bool holds, const char *condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d requires %s\n", line, condition);
  _exit(1);
}

static int64_t monotonic_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * LAP_SECOND_NS + now.tv_nsec;
}

static _Atomic int64_t now_ns = LAP_SECOND_NS;

static int64_t read_clock_ns(void) {
  return now_ns;
}

static void pass_us(int64_t us) {
  now_ns += us * LAP_US_NS;
}

static void open_on_own_clock(void) {
  LAP_CONFIGURE(.clock_ns = read_clock_ns);
  lap_segment_open();
}

static void play_frames(int count) {
  while (count--) {
    {
      LAP_SCOPE("step");
      pass_us(1000);
    }
    LAP_FRAME_MARK();
  }
}

void play_case_22(void) {
  static const int64_t LENGTHS_US[] = {40000, 25000, 25001, 9999};
  lap_frame_mark_numbered(50);
  open_on_own_clock();
  const lap_observation seen = {.viewport_id = 9, .draw_requested = true, .cpu_ms = 0.5};
  for (size_t i = 0; i < LAP_COUNT_OF(LENGTHS_US); i++) {
    LAP_SCOPE_BEGIN(step, "step");
    pass_us(2000);
    LAP_SCOPE_END(step);
    if (i == 2) LAP_STILL();
    pass_us(LENGTHS_US[i] - 2000);
    lap_viewport_observe(&seen);
    lap_frame_mark();
  }
  { LAP_SCOPE("step"); }
  lap_viewport_observe(&seen);
  lap_segment_close();
}

static void recurse(int depth) {
  LAP_SCOPE("tree");
  pass_us(1000);
  if (depth) recurse(depth - 1);
}

void play_scopes(void) {
  LAP_CONFIGURE(.clock_ns = read_clock_ns, .keep_starts = true, .budget_ms = 10);
  LAP_SCOPE_BEGIN(before, "before");
  lap_segment_open();
  LAP_SCOPE_END(before);
  {
    LAP_SCOPE("outer");
    recurse(2);
    recurse(0);
    pass_us(1000);
  }
  LAP_SCOPE_BEGIN(job, "job");
  pass_us(2000);
  lap_frame_mark();
  pass_us(11000);
  lap_frame_mark();
  pass_us(3000);
  lap_segment_close();
  pass_us(500000);
  lap_segment_open();
  pass_us(4000);
  LAP_SCOPE_END(job);
  pass_us(1000);
}

void play_long_spans(void) {
  LAP_CONFIGURE(.clock_ns = read_clock_ns, .keep_starts = true);
  lap_segment_open();
  LAP_SCOPE_BEGIN(level, "level");
  recurse(0);
  pass_us(5000000);
  recurse(0);
  LAP_SCOPE_END(level);
  recurse(0);
}

void play_definitions(void) {
  lap_run_set_text("gpu", "A \"quoted\"\nGPU \xFF");
  lap_run_set_text("type", "mine");
  lap_segment_set_number("time_scale", 0.5);
  lap_viewport_register(1, "/root", "root");
  open_on_own_clock();
  LAP_MARKER("boom");
  lap_marker_add(lap_name_of("boom"));
  LAP_MARKER("frame_budget_exceeded");
  lap_marker_add(12345);
  lap_scope_end(lap_scope_begin(UINT32_MAX));
  lap_marker_add(lap_name_of(NULL));
  LAP_COUNTER_ADD("hits", 2);
  LAP_COUNTER_ADD("hits", 0.5);
  LAP_COUNTER_SET("bytes", 1);
  LAP_COUNTER_SET("bytes", 1e20);
  LAP_COUNTER_SET("broken", NAN);
  lap_overhead_add(0.25);
  play_frames(1);
  lap_viewport_register(UINT64_MAX, "/root/Late", "Late");
  lap_viewport_observe(&(lap_observation){UINT64_MAX, 64, 32, false, -1, INFINITY});
  lap_viewport_unregister(UINT64_MAX);
  lap_segment_toggle();
  lap_segment_toggle();
}

void play_closed(void) {
  play_frames(10);
  LAP_MARKER("unseen");
  lap_segment_close();
  REQUIRE(lap_save_wait(NULL, 0) == LAP_SAVE_NONE);
}

static off_t size_of(const char *path) {
  struct stat facts;
  return stat(path, &facts) == 0 ? facts.st_size : -1;
}

void play_long(void) {
  char path[512];
  open_on_own_clock();
  play_frames(20000);
  REQUIRE(size_of("performance") < 0);
  lap_segment_close();
  lap_segment_open();
  REQUIRE(lap_save_check(path, sizeof path) == LAP_SAVE_DONE);
  const off_t size = size_of(path);
  play_frames(20000);
  REQUIRE(size > 0 && size_of(path) == size && chdir("..") == 0);
}

static lap_save_state save_frames(int count, char *text) {
  open_on_own_clock();
  play_frames(count);
  lap_segment_close();
  return lap_save_wait(text, 512);
}

#ifndef _WIN32
static void limit_files_to(rlim_t bytes) {
  REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY}) == 0);
}

// The limit cuts a write short in the middle of a row, as a full disk does.
void play_full_disk(void) {
  char path[512], cause[512];
  limit_files_to(100);
  REQUIRE(save_frames(1, cause) == LAP_SAVE_FAILED && rmdir("performance") == 0);
  limit_files_to(RLIM_INFINITY);
  lap_segment_close();
  REQUIRE(lap_save_wait(path, sizeof path) == LAP_SAVE_DONE);
  const off_t size = size_of(path);
  limit_files_to((rlim_t)size + 700);
  REQUIRE(save_frames(3, cause) == LAP_SAVE_FAILED && strstr(cause, path) && size_of(path) == size);
  REQUIRE(save_frames(1, cause) == LAP_SAVE_FAILED && size_of(path) == size);
  limit_files_to(RLIM_INFINITY);
  REQUIRE(save_frames(2, cause) == LAP_SAVE_DONE && strcmp(cause, path) == 0);
}

void play_unwritable_folder(void) {
  enum { NOBODY = 65534 }; // root may write anywhere
  char cause[512];
  REQUIRE(chmod(".", 0777) == 0 && (geteuid() != 0 || seteuid(NOBODY) == 0));
  REQUIRE(mkdir("performance", 0500) == 0);
  REQUIRE(save_frames(2, cause) == LAP_SAVE_FAILED && strstr(cause, "Permission denied"));
  REQUIRE(chmod("performance", 0700) == 0 && seteuid(getuid()) == 0);
}
#endif

void play_removed_file(void) {
  char path[512];
  REQUIRE(save_frames(3, path) == LAP_SAVE_DONE && remove(path) == 0 && rmdir("performance") == 0);
  REQUIRE(save_frames(1, path) == LAP_SAVE_DONE);
}

#ifndef _WIN32
void play_fork(void) {
  open_on_own_clock();
  play_frames(2);
  const pid_t pid = fork();
  if (pid == 0) {
    REQUIRE(!lap_segment_is_open());
    lap_segment_open();
    return;
  }
  int status;
  REQUIRE(waitpid(pid, &status, 0) == pid && status == 0);
}
#endif

void play_many_names(void) {
  open_on_own_clock();
  for (int i = 0; i < 70000; i++) {
    char text[16];
    snprintf(text, sizeof text, "n%d", i);
    const lap_scope scope = lap_scope_begin(lap_name_of(text));
    pass_us(1);
    lap_scope_end(scope);
  }
}

static atomic_int running_count;

static void run_threads(void *(*work)(void *), void (*meanwhile)(void)) {
  pthread_t threads[THREAD_COUNT];
  running_count = THREAD_COUNT;
  for (int i = 0; i < THREAD_COUNT; i++)
    REQUIRE(pthread_create(&threads[i], NULL, work, NULL) == 0);
  while (running_count) {
    meanwhile();
    usleep(100);
  }
  for (int i = 0; i < THREAD_COUNT; i++) pthread_join(threads[i], NULL);
}

static void *do_jobs(void *unused) {
  for (int i = 0; i < CALLS_EACH; i++) {
    LAP_SCOPE("job");
    LAP_SCOPE("inner");
    LAP_COUNTER_ADD("jobs", 1);
    LAP_MARKER("worked");
    if (i % 100 == 0) sched_yield();
  }
  running_count--;
  return unused;
}

void play_waves(void) {
  LAP_CONFIGURE(.keep_starts = true);
  lap_segment_open();
  for (int wave = 0; wave < WAVE_COUNT; wave++) run_threads(do_jobs, lap_frame_mark);
  lap_frame_mark();
}

static void *do_everything(void *unused) {
  for (uint64_t i = 0; i < 300; i++) {
    LAP_SCOPE("job");
    LAP_CONFIGURE(.keep_starts = i % 2, .quiet = true);
    lap_viewport_register(i % 7, "path", "name");
    lap_viewport_observe(&(lap_observation){.viewport_id = i % 7, .gpu_ms = 1});
    lap_segment_set_number("step", (double)i);
    lap_frame_mark();
    if (i % 60 == 0) lap_segment_toggle();
    if (i % 50 == 0) lap_save_wait(NULL, 0);
  }
  running_count--;
  return unused;
}

void play_chaos(void) {
  run_threads(do_everything, lap_segment_toggle);
}

static void *end_inside_a_scope(void *unused) {
  lap_scope_begin(lap_name_of("abandoned"));
  running_count--;
  return unused;
}

static pthread_t waiting_thread;
static atomic_bool has_begun, may_end, ends_it_next;

static void *wait_inside_a_scope(void *unused) {
  lap_scope_begin(lap_name_of("abandoned"));
  has_begun = true;
  while (!may_end) usleep(100);
  return unused;
}

// A boundary reads the clock while it holds the SDK's lock.
static int64_t read_clock_after_thread_ns(void) {
  if (atomic_exchange(&ends_it_next, false)) {
    may_end = true;
    REQUIRE(pthread_join(waiting_thread, NULL) == 0);
  }
  return now_ns;
}

void play_thread_end_in_boundary(void) {
  LAP_CONFIGURE(.clock_ns = read_clock_after_thread_ns);
  lap_segment_open();
  REQUIRE(pthread_create(&waiting_thread, NULL, wait_inside_a_scope, NULL) == 0);
  while (!has_begun) usleep(100);
  pass_us(3000);
  ends_it_next = true;
  lap_frame_mark();
  pass_us(2000);
}

// Windows holds its loader lock while a DLL's constructors and a thread's destructors run, and no
// thread can start or end meanwhile.
static void call_as_a_constructor(void (*constructor)(void)) {
#ifdef _WIN32
  LONG(WINAPI * lock)(ULONG, ULONG *, ULONG_PTR *);
  LONG(WINAPI * unlock)(ULONG, ULONG_PTR);
  const HMODULE library = GetModuleHandleA("ntdll.dll");
  memcpy(&lock, &(FARPROC){GetProcAddress(library, "LdrLockLoaderLock")}, sizeof lock);
  memcpy(&unlock, &(FARPROC){GetProcAddress(library, "LdrUnlockLoaderLock")}, sizeof unlock);
  ULONG_PTR cookie;
  REQUIRE(lock(0, NULL, &cookie) == 0);
  constructor();
  REQUIRE(unlock(0, cookie) == 0);
#else
  constructor();
#endif
}

static void start_a_library(void) {
  usleep(2000);
  lap_name_of("library");
}

static void *load_libraries(void *unused) {
  while (!may_end) {
    call_as_a_constructor(start_a_library);
    usleep(1000);
  }
  return unused;
}

void play_library_loads(void) {
  pthread_t loader;
  LAP_CONFIGURE(.quiet = true);
  REQUIRE(pthread_create(&loader, NULL, load_libraries, NULL) == 0);
  for (int i = 0; i < LOADING_SEGMENT_COUNT; i++) {
    lap_segment_open();
    usleep(4000);
    lap_segment_close();
  }
  may_end = true;
  pthread_join(loader, NULL);
}

void play_real_time(void) {
  lap_segment_open();
  run_threads(end_inside_a_scope, lap_frame_mark);
  lap_frame_mark();
  usleep(5000);
  const int64_t before_ns = monotonic_ns();
  LAP_SCOPE_BEGIN(nap, "nap");
  const int64_t began_ns = monotonic_ns();
  usleep(20000);
  LAP_COUNTER_SET("least_ns", monotonic_ns() - began_ns);
  LAP_SCOPE_END(nap);
  LAP_COUNTER_SET("most_ns", monotonic_ns() - before_ns);
  usleep(5000);
}

void play_accented_folder(void) {
  char path[512];
  LAP_CONFIGURE(.folder = "mes d\xC3\xA9"
                          "buts \xE6\x97\xA5/performance");
  lap_segment_open();
  lap_frame_mark();
  lap_segment_close();
  REQUIRE(lap_save_wait(path, sizeof path) == LAP_SAVE_DONE);
}

void play_exit_while_saving(void) {
  open_on_own_clock();
  play_frames(20000);
  lap_segment_close();
}
