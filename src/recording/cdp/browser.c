#include "recording/cdp/browser.h"

#include "base/array.h"
#include "base/units.h"
#include "os/desktop.h"
#include "os/files.h"
#include "os/interrupts.h"
#include "os/machine.h"
#include "os/streams.h"

#include <errno.h>

#define START_TIMEOUT_NS (30 * LAP_SECOND_NS)
// The browser makes a socket two levels below the temporary folder, and a socket's path is short.
enum { LONGEST_TEMPORARY_PATH = 44, MOST_LOG_BYTES_SHOWN = 300, TOOLBAR_HEIGHT = 150 };

static const char *const COMMON_ARGUMENTS[] = {
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-default-apps",
    "--password-store=basic",
    "--use-mock-keychain", // or macOS asks for the user's password
    "--autoplay-policy=no-user-gesture-required",
    // A covered window must go on at full rate, and a page that is left must unload.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    // Without the second, timestamps are rounded to 65,536 ns.
    "--enable-unsafe-webgpu",
    "--enable-webgpu-developer-features",
    // No bar about those flags.
    "--test-type",
};

// NUL-separated strings, and then a NULL-terminated list of them.
typedef struct {
  lap_text text;
  LAP_ARRAY(char *) items;
} string_list;

LAP_PRINTF(2, 3) static void add(string_list *list, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lap_text_vprintf(&list->text, format, arguments);
  va_end(arguments);
  lap_text_put_char(&list->text, '\0');
}

static bool finish_list(string_list *list) {
  for (size_t at = 0; at < list->text.size; at += strlen(list->text.data + at) + 1)
    if (!LAP_APPEND(list->items, list->text.data + at)) return false;
  return !list->text.failed && LAP_APPEND(list->items, NULL);
}

static void free_list(string_list *list) {
  lap_text_free(&list->text);
  LAP_RELEASE(list->items);
}

static void list_arguments(string_list *list, const lap_browser *browser,
                           const lap_browser_options *options) {
  static const char FEATURES[] = "--enable-features=";
  add(list, "%s", browser->program.data);
  add(list, "--user-data-dir=%s/profile", browser->folder.data);
  for (size_t i = 0; i < LAP_COUNT_OF(COMMON_ARGUMENTS); i++) add(list, "%s", COMMON_ARGUMENTS[i]);
  for (const char *word = options->gpu_flags->arguments; *word; word += *word == ' ') {
    const size_t size = strcspn(word, " ");
    add(list, "%.*s", (int)size, word);
    word += size;
  }
  const bool is_software = options->gpu_flags == &LAP_SOFTWARE_FLAGS;
  if (is_software && !options->headless && !lap_has_x11() && lap_has_wayland())
    add(list, "--ozone-platform=wayland");
  if (options->page_width)
    add(list, "--window-size=%u,%u", options->page_width, options->page_height + TOOLBAR_HEIGHT);
  else // without a GPU, each pixel of the window costs CPU time
    add(list, "--window-size=%s", is_software && options->headless ? "800,600" : "1280,800");
  if (options->headless) add(list, "--headless=new");
  if (options->outlives_windows) add(list, "--keep-alive-for-test");
  if (lap_is_root_user()) add(list, "--no-sandbox"); // it refuses to run as root otherwise

  // Only the last list of features counts, so the user's are joined to this one.
  lap_text features = {0};
  lap_text_put(&features, options->gpu_flags->features);
  for (size_t i = 0; i < options->extra_argument_count; i++) {
    const char *argument = options->extra_arguments[i];
    if (lap_str_starts_with(lap_str_of(argument), FEATURES))
      lap_text_printf(&features, "%s%s", features.size ? "," : "", argument + strlen(FEATURES));
    else
      add(list, "%s", argument);
  }
  if (features.size) add(list, "%s%s", FEATURES, lap_text_c_string(&features));
  lap_text_free(&features);
  add(list, "about:blank");
}

static bool make_folder(lap_text *folder, lap_error *error) {
  const char *parent = getenv("TMPDIR");
  if (!parent || *parent != '/' || strlen(parent) > LONGEST_TEMPORARY_PATH) parent = "/tmp";
  if (lap_this_system() == LAP_WINDOWS) parent = getenv("TEMP") ? getenv("TEMP") : ".";
  if (lap_make_temporary_folder(parent, folder)) return true;
  return LAP_FAIL(error, "cannot make a folder for the browser's profile in %s: %s", parent,
                  strerror(errno));
}

static bool start_process(lap_browser *browser, const lap_browser_options *options,
                          const char *log_path, lap_error *error) {
  string_list arguments = {0};
  string_list environment = {0};
  list_arguments(&arguments, browser, options);
  // These keep its temporary files and crash reports in the folder too.
  add(&environment, "%s=%s", lap_this_system() == LAP_WINDOWS ? "TMP" : "TMPDIR",
      browser->folder.data);
  add(&environment, "CHROME_CONFIG_HOME=%s", browser->folder.data);
  add(&environment, "BREAKPAD_DUMP_LOCATION=%s", browser->folder.data);
  // A list of drivers would hide the browser's own SwiftShader from it.
  if (options->gpu_flags == &LAP_SOFTWARE_FLAGS) add(&environment, "VK_DRIVER_FILES");
  int commands[2] = {-1, -1};
  int answers[2] = {-1, -1};
  bool started = (finish_list(&arguments) && finish_list(&environment) && lap_make_pipe(commands) &&
                  lap_make_pipe(answers)) ||
                 LAP_FAIL(error, "cannot start the browser: %s", strerror(errno));
  const lap_supervised_options process = {arguments.items.items, environment.items.items,
                                          browser->folder.data,  log_path,
                                          commands[0],           answers[1]};
  started = started && lap_supervised_start(&browser->process, &process, error);
  lap_file_close(commands[0]);
  lap_file_close(answers[1]);
  lap_cdp_open(&browser->cdp, answers[0], commands[1]);
  free_list(&arguments);
  free_list(&environment);
  return started;
}

static bool explain_silence(const lap_browser *browser, const char *log_path, lap_error *error) {
  if (lap_interrupt_count()) return LAP_FAIL(error, "interrupted while the browser was starting");
  lap_text log = {0};
  lap_read_file(log_path, &log);
  while (log.size && log.data[log.size - 1] == '\n') lap_text_truncate(&log, log.size - 1);
  for (size_t i = 0; i < log.size; i++)
    if (log.data[i] == '\n') log.data[i] = ' ';
  lap_error_set(error, "the browser %s %s%s%s", browser->program.data,
                browser->cdp.is_closed ? "ended before it answered"
                                       : "did not answer on the debugging pipe",
                log.size ? ". It said: " : ". Is it Chromium, Chrome, Edge or Brave?",
                lap_text_c_string(&log) + (log.size - LAP_MIN(log.size, MOST_LOG_BYTES_SHOWN)));
  lap_text_free(&log);
  return false;
}

bool lap_browser_launch(lap_browser *browser, const lap_browser_options *options,
                        lap_error *error) {
  if (!lap_browser_find(options->program, &browser->program, error) ||
      !make_folder(&browser->folder, error))
    return false;
  lap_text log_path = {0};
  lap_text_printf(&log_path, "%s/browser.log", browser->folder.data);
  lap_cdp_message answer;
  const bool is_up =
      start_process(browser, options, lap_text_c_string(&log_path), error) &&
      (lap_cdp_await(&browser->cdp, lap_cdp_send(&browser->cdp, NULL, "Browser.getVersion", NULL),
                     START_TIMEOUT_NS, &answer) ||
       explain_silence(browser, lap_text_c_string(&log_path), error));
  lap_text_free(&log_path);
  if (!is_up) return false;
  lap_json_copy_str(lap_json_get(answer.result, "product"), &browser->product);
  lap_json_copy_str(lap_json_get(answer.result, "userAgent"), &browser->user_agent);
  return true;
}

void lap_browser_close(lap_browser *browser) {
  lap_supervised_end(&browser->process);
  if (browser->folder.size) lap_remove_tree(browser->folder.data);
  lap_cdp_close(&browser->cdp);
  lap_text_free(&browser->program);
  lap_text_free(&browser->product);
  lap_text_free(&browser->user_agent);
  lap_text_free(&browser->folder);
  *browser = (lap_browser){0};
}
