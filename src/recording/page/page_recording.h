// Records one page in a browser of its own or one that is running, up to the last frame.
#ifndef LAP_RECORDING_PAGE_PAGE_RECORDING_H
#define LAP_RECORDING_PAGE_PAGE_RECORDING_H

#include "recording/cdp/browser.h"
#include "recording/cdp/peer.h"
#include "recording/page/gpu_search.h"
#include "recording/page/page_setup.h"

typedef struct {
  const char *url;
  const lap_peer *peer; // if set, its tab is recorded, and no browser is started
  bool reloads;         // that tab
  lap_str agent_script; // the bundle of web/agent
  lap_browser_options browser;
  lap_gpu_choice gpu_choice;
  lap_setup_steps steps;              // the recording starts after them
  const char *start_mark, *stop_mark; // names for performance.mark, or NULL
  int64_t duration_ns;                // from the first frame with GPU work; 0 for no limit
  int64_t patience_ns;                // for a page to start using WebGPU; 0 for the default
  bool has_no_samples;                // the sampling profiler stays off
  // If set, the frames are measured once a limit is reached, and the result is stored here as JSON.
  lap_text *measured;
  // If set, a Chrome trace of these categories is stored beside the capture.
  const char *trace_categories;
  // Called while that is saved. May be NULL.
  void (*on_trace_progress)(uint64_t saved_bytes);
  // Called a few times a second. May be NULL.
  void (*on_progress)(const lap_capture_writer *writer);
} lap_page_options;

// Leaves the writer finished, and no process or folder behind. `reason` is the one in the
// capture_end row. On failure the frames received so far are in the writer's file.
bool lap_record_page(const lap_page_options *options, lap_capture_writer *writer,
                     const char **reason, lap_error *error);

#endif
