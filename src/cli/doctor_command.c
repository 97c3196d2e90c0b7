#include "base/utf8.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/recording.h"
#include "cli/terminal.h"
#include "gpulap/gpu.h"
#include "os/desktop.h"
#include "os/gpu_sensors.h"
#include "os/interrupts.h"

// A missing part stops recording. A limited one only makes it less useful.
typedef enum { FOUND, LIMITED, MISSING } finding;

typedef struct {
  lap_text out;
  lap_json_writer json; // has no `out` for plain text
  bool lacks_a_part;
} checklist;

// `fix` is NULL, or the command or step that fixes it.
LAP_PRINTF(5, 6)
static void add_check(checklist *list, const char *name, finding result, const char *fix,
                      const char *format, ...) {
  static const char *const RESULTS[] = {"ok", "limited", "missing"};
  lap_text found = {0};
  va_list arguments;
  va_start(arguments, format);
  lap_text_vprintf(&found, format, arguments);
  va_end(arguments);
  list->lacks_a_part |= result == MISSING;
  if (list->json.out) {
    lap_json_open_object(&list->json, NULL);
    lap_json_put_string(&list->json, "name", name);
    lap_json_put_string(&list->json, "status", RESULTS[result]);
    lap_json_put_str(&list->json, "found", lap_text_view(&found));
    lap_json_put_string(&list->json, "fix", fix);
    lap_json_close_object(&list->json);
  } else {
    lap_text_printf(&list->out, "%-8s %-11s ", RESULTS[result], name);
    lap_utf8_append_shown(&list->out, lap_text_view(&found), SIZE_MAX);
    if (fix) lap_text_printf(&list->out, "\n%21sFix: %s", "", fix);
    lap_text_put_char(&list->out, '\n');
  }
  lap_text_free(&found);
}

static void list_attempts(checklist *list, const lap_gpu_search *search) {
  LAP_EACH (const lap_gpu_attempt, attempt, search->attempts) {
    const lap_gpu_flags *flags = attempt->flags;
    add_check(list, "gpu flags", attempt->failure.size ? LIMITED : FOUND, NULL, "%s (%s%s%s): %s",
              flags->name, flags->arguments, *flags->features ? " --enable-features=" : "",
              flags->features,
              attempt->failure.size ? attempt->failure.data : "pages get the hardware GPU");
  }
}

static void check_adapter(checklist *list, const lap_gpu_search *search, lap_gpu_choice choice) {
  const lap_adapter_facts *adapter = &search->adapter;
  if (!search->has_adapter) {
    add_check(list, "webgpu", MISSING, lap_how_to_install_browser(),
              "the browser gives no adapter, not even a software one");
    return;
  }
  const char *name = *adapter->description ? adapter->description : adapter->vendor;
  lap_text fix = {0};
  if (choice != LAP_USE_SOFTWARE) lap_put_gpu_fix(&fix, search);
  if (adapter->software)
    add_check(list, "webgpu", choice == LAP_REQUIRE_HARDWARE ? MISSING : LIMITED, fix.data,
              "%s: a software adapter, whose times are not a real GPU's", name);
  else
    add_check(list, "webgpu", FOUND, NULL, "%s", name);
  lap_text_free(&fix);
  if (adapter->timestamp_query)
    add_check(list, "timestamps", FOUND, NULL, "the adapter has timestamp-query");
  else
    add_check(list, "timestamps", LIMITED, "update the GPU's driver, or record with --software",
              "the adapter has no timestamp-query: CPU times only");
}

static void check_browser(checklist *list, const lap_recording_settings *settings) {
  const lap_gpu_choice choice = lap_gpu_choice_of(settings);
  lap_gpu_search search = {0};
  lap_browser browser = {0};
  lap_error error = {0};
  if (lap_launch_browser_on_gpu(&search, &browser, lap_browser_options_of(settings),
                                choice == LAP_USE_SOFTWARE ? choice : LAP_PREFER_HARDWARE,
                                &error)) {
    lap_text failure = {0}; // check_adapter says the same from the adapter's facts
    if (!search.found_hardware) lap_test_adapter(&search, &browser, &failure);
    lap_text_free(&failure);
    add_check(list, "browser", FOUND, NULL, "%s, %s", lap_text_c_string(&browser.product),
              lap_text_c_string(&browser.program));
    list_attempts(list, &search);
    check_adapter(list, &search, choice);
  } else {
    add_check(list, "browser", MISSING, lap_how_to_install_browser(), "%s", error.message);
  }
  lap_browser_close(&browser);
  lap_gpu_search_free(&search);
}

static void check_sensors(checklist *list) {
  lap_gpu_sensors *sensors = lap_gpu_sensors_open(LAP_SYSFS_GPU_FOLDER);
  if (sensors)
    add_check(list, "gpu state", FOUND, NULL, "the GPU's clock and load are recorded");
  else
    add_check(list, "gpu state", LIMITED, NULL,
              LAP_IS_NATIVE_BUILD
                  ? "neither NVML nor sysfs reports a GPU, so its clock is not recorded"
                  : "recording the GPU's clock " LAP_NEEDS_NATIVE_BUILD);
  lap_gpu_sensors_close(sensors);
}

static void check_gpu_backend(checklist *list) {
  lap_trace_error error;
  lap_gpu *gpu = lap_gpu_open(&(lap_gpu_options){.refuses_software = true}, &error);
  if (gpu)
    add_check(list, "analysis", FOUND, NULL, "on the CPU, or on %s", lap_gpu_adapter_name(gpu));
  else
    add_check(list, "analysis", LIMITED, NULL, "on the CPU only: %s", error.message);
  lap_gpu_close(gpu);
}

static int run_doctor(const lap_recording_settings *settings) {
  checklist list = {0};
  if (settings->json) {
    list.json.out = &list.out;
    lap_json_open_object(&list.json, NULL);
    lap_json_open_array(&list.json, "checks");
  }
  lap_catch_interrupts();
  add_check(&list, "gpulap", FOUND, NULL, LAP_VERSION);
  check_browser(&list, settings);
  if (lap_has_display())
    add_check(&list, "display", FOUND, NULL, "pages are recorded in a window");
  else
    add_check(&list, "display", LIMITED,
              lap_this_system() == LAP_LINUX ? "set DISPLAY or WAYLAND_DISPLAY" : NULL,
              "none, so pages are recorded without a window");
  check_sensors(&list);
  check_gpu_backend(&list);
  if (settings->json) {
    lap_json_close_array(&list.json);
    lap_json_put_bool(&list.json, "ok", !list.lacks_a_part);
    lap_json_close_object(&list.json);
    lap_json_end_line(&list.json);
  }
  const int status = lap_print_result(&list.out);
  return list.lacks_a_part ? LAP_EXIT_BAD_INPUT : status;
}

int lap_doctor_command(char **words) {
  lap_recording_settings settings = {0};
  const lap_option options[] = {
      {"--json", NULL, LAP_OPTION_FLAG, &settings.json, "Print the findings as JSON"},
      LAP_BROWSER_OPTIONS(settings)};
  const lap_syntax syntax = {"doctor",
                             "",
                             "Says what was found and what is missing, and how to fix it.",
                             options,
                             LAP_COUNT_OF(options),
                             0,
                             0};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = run_doctor(&settings);
  LAP_RELEASE(arguments.operands);
  LAP_RELEASE(settings.browser_arguments);
  return status;
}
