#include "recording/page/gpu_search.h"

#include "base/utf8.h"
#include "os/desktop.h"
#include "os/gpu_sensors.h"
#include "os/interrupts.h"
#include "recording/receive/receiver.h"

#define ANSWER_TIMEOUT_NS (20 * LAP_SECOND_NS)

// The first request can give null while the GPU process restarts, so it is repeated. Some flags
// give a device that is lost when it first draws to a canvas, so one frame is drawn and read back.
static const char TEST_SCRIPT[] =
    "(async () => {"
    "  const pause = (ms) => new Promise((done) => setTimeout(done, ms));"
    "  let adapter, requests = 0;"
    "  while (!(adapter = await navigator.gpu?.requestAdapter()) && ++requests < 4) await "
    "pause(250);"
    "  if (!adapter) return {};"
    "  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;"
    "  const result = { was_late: requests > 0, adapter: { vendor, architecture, device, "
    "description,"
    "    fallback: isFallbackAdapter, timestamp_query: adapter.features.has('timestamp-query') } };"
    "  try {"
    "    const gpu = await adapter.requestDevice();"
    "    gpu.lost.then(({ message }) => { result.error ||= message; });"
    "    gpu.onuncapturederror = ({ error }) => { result.error ||= error.message; };"
    "    const canvas = document.body.appendChild(document.createElement('canvas'));"
    "    const context = canvas.getContext('webgpu'), encoder = gpu.createCommandEncoder();"
    "    context.configure({ device: gpu, format: navigator.gpu.getPreferredCanvasFormat() });"
    "    encoder.beginRenderPass({ colorAttachments: [{ loadOp: 'clear', storeOp: 'store',"
    "      view: context.getCurrentTexture().createView() }] }).end();"
    "    gpu.queue.submit([encoder.finish()]);"
    "    await pause(100);"
    "    await gpu.queue.onSubmittedWorkDone();"
    "  } catch (error) { result.error ||= String(error); }"
    "  return result;"
    "})()";

static bool call(lap_cdp *cdp, const char *session, const char *method, const char *key,
                 lap_str value, const char *more, lap_cdp_message *answer) {
  return lap_cdp_await(cdp, lap_cdp_send_string(cdp, session, method, key, value, more),
                       ANSWER_TIMEOUT_NS, answer);
}

// Runs the script in a new tab, which it closes again. `result` gets the JSON that it returned.
static bool run_test_script(lap_cdp *cdp, lap_text *result) {
  lap_cdp_message answer;
  lap_text target = {0}, session = {0};
  bool is_answered =
      call(cdp, NULL, "Target.createTarget", "url", LAP_STR("about:blank"), NULL, &answer);
  if (is_answered) lap_json_copy_str(lap_json_get(answer.result, "targetId"), &target);
  is_answered = is_answered && call(cdp, NULL, "Target.attachToTarget", "targetId",
                                    lap_text_view(&target), "\"flatten\":true", &answer);
  if (is_answered) lap_json_copy_str(lap_json_get(answer.result, "sessionId"), &session);
  // WebGPU needs a secure context, which a blank page is not and a file is.
  const char *tab = lap_text_c_string(&session);
  is_answered = is_answered &&
                call(cdp, tab, "Page.navigate", "url",
                     lap_str_of(lap_this_system() == LAP_WINDOWS ? "file:///C:/" : "file:///"),
                     NULL, &answer) &&
                call(cdp, tab, "Runtime.evaluate", "expression", lap_str_of(TEST_SCRIPT),
                     "\"awaitPromise\":true,\"returnByValue\":true", &answer);
  if (is_answered)
    lap_text_set(result, lap_json_get(lap_json_get(answer.result, "result"), "value").source);
  is_answered = is_answered && call(cdp, NULL, "Target.closeTarget", "targetId",
                                    lap_text_view(&target), NULL, &answer);
  // The recording attaches to every tab that there is, so this one must have gone by then.
  while (is_answered &&
         (is_answered = call(cdp, NULL, "Target.getTargetInfo", "targetId", lap_text_view(&target),
                             NULL, &answer)) &&
         !answer.error.type)
    lap_cdp_wait(cdp, 10 * LAP_MS_NS);
  lap_text_free(&target);
  lap_text_free(&session);
  return is_answered;
}

void lap_test_adapter(lap_gpu_search *search, lap_browser *browser, lap_text *failure) {
  lap_text text = {0}, scratch = {0};
  lap_json_value result = {0};
  bool is_answered = true, was_late = true;
  // If the first tab had to ask twice, a second one shows whether every page would have to.
  for (int tab = 0; tab < 2 && is_answered && was_late; tab++) {
    lap_json_fault fault;
    is_answered = run_test_script(&browser->cdp, &text) &&
                  lap_json_parse(lap_text_view(&text), &result, &fault);
    if (!is_answered) result = (lap_json_value){0};
    was_late = lap_json_is_true(lap_json_get(result, "was_late"));
  }
  const lap_json_value adapter = lap_json_get(result, "adapter");
  const lap_json_value error = lap_json_get(result, "error");
  const lap_str message = lap_json_str(error, &scratch);
  search->has_adapter = adapter.type == LAP_JSON_OBJECT;
  search->adapter = lap_adapter_from_json(adapter, search->texts);
  if (!is_answered)
    lap_text_put(failure, "the browser did not answer a request for an adapter");
  else if (!search->has_adapter)
    lap_text_put(failure, "the browser gave no adapter");
  else if (search->adapter.software)
    lap_text_put(failure, "the browser gave only a software adapter");
  else if (error.type)
    lap_text_printf(failure, "drawing to a canvas failed: %.*s",
                    LAP_STR_ARGS(lap_str_first_line(message, 120)));
  else if (was_late)
    lap_text_put(failure, "a page's first request for an adapter gave none");
  lap_text_free(&text);
  lap_text_free(&scratch);
}

static bool try_flags(lap_gpu_search *search, lap_browser *browser,
                      const lap_browser_options *options) {
  lap_gpu_attempt attempt = {.flags = options->gpu_flags};
  lap_error error = {0};
  if (lap_browser_launch(browser, options, &error))
    lap_test_adapter(search, browser, &attempt.failure);
  else
    lap_text_put(&attempt.failure, "the browser did not start");
  const bool works = !attempt.failure.size && !attempt.failure.failed;
  if (!LAP_APPEND(search->attempts, attempt)) lap_text_free(&attempt.failure);
  if (!works) lap_browser_close(browser);
  return works;
}

static bool machine_has_gpu(void) {
  if (lap_has_gpu_device()) return true;
  lap_gpu_sensors *sensors = lap_gpu_sensors_open(LAP_SYSFS_GPU_FOLDER);
  const bool has_one = sensors;
  lap_gpu_sensors_close(sensors);
  return has_one;
}

bool lap_launch_browser_on_gpu(lap_gpu_search *search, lap_browser *browser,
                               lap_browser_options options, lap_gpu_choice choice,
                               lap_error *error) {
  if (!lap_browser_find(options.program, &browser->program, error)) return false;
  const lap_display_facts display = {options.headless, lap_has_x11(), lap_has_wayland(),
                                     lap_this_system()};
  search->has_gpu = choice != LAP_USE_SOFTWARE && machine_has_gpu();
  options.gpu_flags = NULL;
  while (search->has_gpu && !lap_interrupt_count() &&
         (options.gpu_flags = lap_next_gpu_flags(options.gpu_flags, display)))
    if (try_flags(search, browser, &options)) return search->found_hardware = true;
  search->has_adapter = false;
  if (lap_interrupt_count()) return LAP_FAIL(error, "interrupted while the browser was starting");
  if (choice == LAP_REQUIRE_HARDWARE) {
    lap_text why = {0};
    lap_explain_gpu_search(&why, search);
    lap_error_set(error, "--hardware needs a hardware GPU. %s", lap_text_c_string(&why));
    lap_text_free(&why);
    return false;
  }
  options.gpu_flags = &LAP_SOFTWARE_FLAGS;
  return lap_browser_launch(browser, &options, error);
}

void lap_put_gpu_fix(lap_text *out, const lap_gpu_search *search) {
  lap_text drivers = {0};
  lap_list_vulkan_drivers(&drivers);
  const bool has_window = search->attempts.count && search->attempts.items->flags->window_system;
  if (lap_this_system() != LAP_LINUX)
    lap_text_put(
        out, "update the browser and the GPU's driver, and check that the page chrome://gpu lists "
             "WebGPU. Then try another --browser, or flags of your own with --browser-arg");
  else if (!search->has_gpu)
    lap_text_put(out, "use a machine with a GPU; give a container the GPU with --gpus all or "
                      "--device /dev/dri");
  else if (lap_is_gpu_forbidden())
    lap_text_put(out, "this user may not open the GPU, so add them to the groups render and video");
  else if (!drivers.size)
    lap_text_put(out,
                 "install a Vulkan driver for the GPU (mesa-vulkan-drivers for AMD and Intel), "
                 "or name its manifest in VK_DRIVER_FILES");
  else
    lap_text_printf(out,
                    "Vulkan drivers are installed (%s), so check that vulkaninfo lists the GPU. "
                    "Then try %sanother --browser, or flags of your own with --browser-arg",
                    drivers.data, has_window ? "--headless, " : "");
  lap_text_free(&drivers);
}

void lap_explain_gpu_search(lap_text *out, const lap_gpu_search *search) {
  lap_text_put(out, search->has_gpu ? "This machine has a GPU, but the browser could not use it."
                                    : "No GPU was found on this machine.");
  const lap_text *previous = NULL;
  LAP_EACH (const lap_gpu_attempt, attempt, search->attempts) {
    if (!previous || !lap_str_equal(lap_text_view(previous), lap_text_view(&attempt->failure)))
      lap_text_printf(out, " With the flags for \"%s\", %s.", attempt->flags->name,
                      lap_text_c_string(&attempt->failure));
    previous = &attempt->failure;
  }
  if (search->attempts.count)
    lap_text_printf(out, " gpulap doctor lists all %u attempts.", search->attempts.count);
  lap_text_put(out, " Fix: ");
  lap_put_gpu_fix(out, search);
  lap_text_put_char(out, '.');
}

void lap_gpu_search_free(lap_gpu_search *search) {
  LAP_EACH (lap_gpu_attempt, attempt, search->attempts) lap_text_free(&attempt->failure);
  LAP_RELEASE(search->attempts);
  for (size_t i = 0; i < LAP_COUNT_OF(search->texts); i++) lap_text_free(&search->texts[i]);
}
