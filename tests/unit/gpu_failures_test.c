#include "drivers/faulty_driver.h"
#include "support/lavapipe.h"

#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>

// Absent in a build without sanitizers.
#pragma weak __lsan_disable
#pragma weak __lsan_enable

static driver_faults *faults;

// Enough rows for `auto` to want the GPU, in one layout so that few kernels are compiled.
enum { ROWS = 600000, KEYS = 5 };
static uint32_t durations_ns[ROWS];
static uint8_t sites[ROWS];
static lap_chunk chunk;
static random_rows rows;

static int set_up(void **state) {
  (void)state;
  faults = dlsym(dlopen(LAP_BUILD_DIR "/libfaulty_driver.so", RTLD_NOW), "faults");
  faults->lavapipe = dlopen(LAVAPIPE_PREFIX "/lib/libvulkan_lvp.so", RTLD_NOW);
  setenv("VK_DRIVER_FILES", LAP_BUILD_DIR "/faulty_driver.json", 1);
  uint64_t seed = 1;
  for (int i = 0; i < ROWS; i++)
    durations_ns[i] = random_below(&seed, UINT32_MAX),
    sites[i] = (uint8_t)random_below(&seed, KEYS);
  chunk = (lap_chunk){
      .columns =
          {[LAP_FIELD_DURATION] = {durations_ns, 0, 4, 0}, [LAP_FIELD_SITE] = {sites, 0, 1, 0}},
      .row_count = ROWS};
  rows =
      (random_rows){.selection.rows = {&chunk, 1}, .keys.field = LAP_FIELD_SITE, .key_count = KEYS};
  return 0;
}

static uint32_t run_groups(lap_backend *backend) {
  lap_group groups[KEYS];
  memset(groups, 0xA5, sizeof groups);
  const lap_query_status status =
      lap_backend_groups(backend, &rows.selection, &rows.keys, groups, KEYS, NULL);
  if (status.flags & LAP_STATUS_FAILED)
    assert_memory_equal(groups, (lap_group[KEYS]){0}, sizeof groups);
  else
    check_groups(&rows, groups, status);
  return status.flags;
}

typedef struct {
  lap_gpu *owner;
  lap_backend *backend;
} trial;

// `auto` would refuse lavapipe, so it is lent a device. What a lost device holds is never freed.
static trial begin_trial(lap_backend_choice choice) {
  if (__lsan_disable) __lsan_disable();
  *faults = (driver_faults){.lavapipe = faults->lavapipe};
  lap_gpu *owner = choice == LAP_BACKEND_AUTO ? lap_gpu_open(NULL, NULL) : NULL;
  return (trial){owner, lap_backend_create(&(lap_backend_options){
                            choice, .gpu.device = owner ? lap_gpu_device(owner) : NULL,
                            .expected_runs = 1000000})};
}

static void end_trial(trial done) {
  lap_backend_destroy(done.backend);
  lap_gpu_close(done.owner);
  if (__lsan_enable) __lsan_enable();
}

TEST(a_lost_device_fails_gpu_and_leaves_auto_to_the_cpu) {
  for (uint32_t fault = 0; fault < 12; fault++) {
    const bool is_auto = fault % 2;
    const trial work = begin_trial(is_auto ? LAP_BACKEND_AUTO : LAP_BACKEND_GPU);
    *(fault / 2 % 2 ? &faults->waits_until_loss : &faults->submits_until_loss) = 1 + fault / 4;
    uint32_t flags = 0;
    for (int run = 0; run < 8 && !faults->faults_given; run++) flags = run_groups(work.backend);
    assert_int_equal(faults->faults_given, 1);
    assert_int_equal(flags, is_auto ? 0 : LAP_STATUS_NO_DEVICE);
    assert_contains(lap_backend_problem(work.backend), "was lost");
    if (is_auto) {
      assert_string_equal(lap_backend_name(work.backend), "cpu");
      assert_int_equal(run_groups(work.backend), 0);
    }
    end_trial(work);
  }
}

TEST(without_memory_gpu_fails_and_auto_finishes_on_the_cpu) {
  for (int is_auto = 0; is_auto < 2; is_auto++) {
    const trial work = begin_trial(is_auto ? LAP_BACKEND_AUTO : LAP_BACKEND_GPU);
    faults->most_allocation_bytes = 1;
    const uint32_t flags = run_groups(work.backend);
    assert_true(faults->faults_given > 0);
    assert_int_equal(!flags, is_auto);
    assert_string_equal(lap_backend_name(work.backend), "cpu");
    assert_contains(lap_backend_problem(work.backend), "memory");
    end_trial(work);
  }
}

TEST(auto_takes_a_device_that_pays_and_never_opens_a_software_one) {
  const trial work = begin_trial(LAP_BACKEND_AUTO);
  assert_int_equal(run_groups(work.backend), 0);
  assert_string_equal(lap_backend_name(work.backend), "gpu");
  assert_null(lap_backend_problem(work.backend));
  end_trial(work);

  lap_backend *backend = lap_backend_create(&(lap_backend_options){.expected_runs = 1000000});
  assert_int_equal(run_groups(backend), 0);
  assert_string_equal(lap_backend_name(backend), "cpu");
  assert_null(lap_backend_problem(backend));
  lap_backend_destroy(backend);
  lap_trace_error error;
  assert_null(lap_gpu_open(&(lap_gpu_options){.refuses_software = true}, &error));
  assert_contains(error.message, "runs on the CPU");
}

TEST(a_missing_or_wrong_library_is_named) {
  lap_trace_error error;
  assert_null(
      lap_gpu_open(&(lap_gpu_options){.library_path = "/nowhere/libwgpu_native.so"}, &error));
  assert_contains(error.message, "/nowhere/libwgpu_native.so");
  assert_null(lap_gpu_open(&(lap_gpu_options){.library_path = "libm.so.6"}, &error));
  assert_contains(error.message, "is not wgpu-native 27");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_lost_device_fails_gpu_and_leaves_auto_to_the_cpu),
      cmocka_unit_test(without_memory_gpu_fails_and_auto_finishes_on_the_cpu),
      cmocka_unit_test(auto_takes_a_device_that_pays_and_never_opens_a_software_one),
      cmocka_unit_test(a_missing_or_wrong_library_is_named),
  };
  use_lavapipe();
  return cmocka_run_group_tests(tests, set_up, NULL);
}
