#include "support/lavapipe.h"

#include "wgpu/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

// LLVM, inside the driver, keeps some memory for the life of the process. The driver stays loaded,
// so that those allocations can be told from ours.
const char *__lsan_default_suppressions(void);  // NOLINT(bugprone-reserved-identifier)
const char *__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier)
  return "leak:libLLVM\nleak:libvulkan_lvp\nleak:operator new\n";
}

// The driver's thread-local blocks come from malloc. Clang 14's ASan takes one that lies 16 bytes
// into a page for an old glibc's, misreads its bounds, and crashes in the leak check.
const char *__asan_default_options(void);  // NOLINT(bugprone-reserved-identifier)
const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier)
  return "intercept_tls_get_addr=0";
}

void use_lavapipe(void) {
  // Without this Mesa makes a folder of its own, and crashes if another test has just made it.
  setenv("XDG_RUNTIME_DIR", P_tmpdir, 0);
  if (getenv(LAP_WGPU_VARIABLE) && getenv("VK_DRIVER_FILES")) return;
  if (access(LAVAPIPE_PREFIX "/lib/libwgpu_native.so", R_OK) != 0) {
    puts("wgpu-native is not in .deps/webgpu: put micromamba on the PATH and run make test");
    exit(getenv("CI") ? EXIT_FAILURE : EXIT_SKIPPED);
  }
  setenv(LAP_WGPU_VARIABLE, LAVAPIPE_PREFIX "/lib/libwgpu_native.so", 1);
  setenv("VK_DRIVER_FILES", LAVAPIPE_PREFIX "/share/vulkan/icd.d", 1);
  dlopen(LAVAPIPE_PREFIX "/lib/libvulkan_lvp.so", RTLD_NOW | RTLD_NODELETE);
}

void check_gpu(const lap_gpu *gpu, uint32_t flags, const char *file, int line) {
  if (flags) print_error("%s\n", lap_gpu_failure(gpu));
  _assert_int_equal(flags, 0, file, line);
}

static void *garbage(size_t count, size_t item_bytes) {
  void *memory = malloc(count * item_bytes + 1);
  assert_non_null(memory);
  return memset(memory, 0xA5, count * item_bytes);
}

chart_queries make_chart_queries(const random_rows *rows) {
  const lap_bucket_range range = rows->range;
  return (chart_queries){
      {{LAP_GROUPS, &rows->selection, rows->key_count, .keys = &rows->keys,
        .groups = garbage(rows->key_count, sizeof(lap_group))},
       {LAP_HISTOGRAM, &rows->selection, rows->bin_count, .edges_ns = rows->edges_ns,
        .counts = garbage(rows->bin_count, 8)},
       {LAP_BUCKETS, &rows->selection, range.count, .from_ns = range.from_ns, .to_ns = range.to_ns,
        .counts = garbage(range.count, 8), .durations_ns = garbage(range.count, 8)}}};
}

void check_chart_queries(const random_rows *rows, chart_queries *charts) {
  const lap_query *found = charts->queries;
  check_groups(rows, found[0].groups, found[0].status);
  check_histogram(rows, found[1].counts, found[1].status);
  check_buckets(rows, found[2].counts, found[2].durations_ns, found[2].status);
  chart_queries on_cpu = make_chart_queries(rows);
  lap_backend *cpu = lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_CPU});
  assert_int_equal(lap_backend_run(cpu, on_cpu.queries, 3, NULL), 0);
  lap_backend_destroy(cpu);
  for (int i = 0; i < 3; i++) {
    const lap_query *wanted = &on_cpu.queries[i];
    assert_int_equal(found[i].status.flags, wanted->status.flags);
    assert_int_equal(found[i].status.bad_rows, wanted->status.bad_rows);
    if (wanted->groups)
      assert_true(memcmp(found[i].groups, wanted->groups, wanted->count * sizeof(lap_group)) == 0);
    if (wanted->counts) assert_memory_equal(found[i].counts, wanted->counts, wanted->count * 8);
    if (wanted->durations_ns)
      assert_memory_equal(found[i].durations_ns, wanted->durations_ns, wanted->count * 8);
    for (const lap_query *each = &found[i]; each; each = each == wanted ? NULL : wanted) {
      free(each->groups);
      free(each->counts);
      free(each->durations_ns);
    }
  }
}

void check_backend(lap_backend *backend, const random_rows *rows, const char *name,
                   const lap_workers *workers) {
  chart_queries charts = make_chart_queries(rows);
  if (lap_backend_run(backend, charts.queries, 3, workers))
    fail_msg("%s", lap_backend_problem(backend));
  assert_string_equal(lap_backend_name(backend), name);
  check_chart_queries(rows, &charts);
}
