// Starts a browser in which a page gets the hardware GPU, by trying each set of flags in turn.
// The browser that passes the test is the one that is kept. Its GPU process is then already
// running, so the recorded page's first requestAdapter() succeeds.
#ifndef LAP_RECORDING_PAGE_GPU_SEARCH_H
#define LAP_RECORDING_PAGE_GPU_SEARCH_H

#include "capture/write/rows.h"
#include "recording/cdp/browser.h"

typedef enum { LAP_PREFER_HARDWARE, LAP_REQUIRE_HARDWARE, LAP_USE_SOFTWARE } lap_gpu_choice;

typedef struct {
  const lap_gpu_flags *flags;
  lap_text failure; // why a page would not get the GPU with these flags; empty if it would
} lap_gpu_attempt;

// Zeroed is ready.
typedef struct {
  LAP_ARRAY(lap_gpu_attempt) attempts;
  bool has_gpu;              // the machine has one, whether or not the browser could use it
  bool found_hardware;       // the browser uses it
  bool has_adapter;          // `adapter` is what the running browser gave when it was last tested
  lap_adapter_facts adapter; // it points into `texts`
  lap_text texts[4];
} lap_gpu_search;

// Chooses `gpu_flags` of the options. Without a usable GPU it starts the browser on SwiftShader, or
// fails if hardware is required. Close the browser and free the search whatever the result.
bool lap_launch_browser_on_gpu(lap_gpu_search *search, lap_browser *browser,
                               lap_browser_options options, lap_gpu_choice choice,
                               lap_error *error);
// Asks a running browser for an adapter and draws with it. Appends to `failure` if that goes wrong.
void lap_test_adapter(lap_gpu_search *search, lap_browser *browser, lap_text *failure);
// For a search that found no hardware GPU. The first appends whole sentences on what was tried and
// how to fix it. The second appends only the fix, as a clause.
void lap_explain_gpu_search(lap_text *out, const lap_gpu_search *search);
void lap_put_gpu_fix(lap_text *out, const lap_gpu_search *search);
void lap_gpu_search_free(lap_gpu_search *search);

#endif
