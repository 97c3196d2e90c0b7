// Attaches to every page, frame and worker of a browser, and runs a script in each before its own.
// No URL is rewritten and no policy is bypassed: the debugger evaluates the script.
#ifndef LAP_RECORDING_RECEIVE_TARGETS_H
#define LAP_RECORDING_RECEIVE_TARGETS_H

#include "base/array.h"
#include "recording/cdp/connection.h"

// The global function through which the script sends strings.
#define LAP_BINDING_NAME "__gpulapSend"

typedef struct {
  lap_text session;
  lap_text id;
  uint32_t script_id; // of the command that adds the agent, until it is answered
  bool is_page;
  bool awaits_script; // a worker, which has no WebGPU until its first script is about to run
} lap_target;

// To start, zero it and set the first two members.
typedef struct {
  lap_cdp *cdp;
  lap_str script;
  LAP_ARRAY(lap_target) targets;
  bool samples_stacks; // the agents may run the sampling profiler
  bool runs_at_once;   // also in documents and workers that are already running
} lap_targets;

void lap_targets_start(lap_targets *targets);
// An alternative that attaches to only one tab, with its frames and workers. Returns the id of the
// protocol command.
uint32_t lap_targets_join(lap_targets *targets, lap_str target_id, bool runs_at_once);
void lap_targets_free(lap_targets *targets);
// Looks at every event of the connection.
void lap_targets_handle(lap_targets *targets, const char *session, const lap_cdp_message *event);
// The oldest page that is open, or NULL.
const lap_target *lap_targets_first_page(const lap_targets *targets);
void lap_targets_take_answer(lap_targets *targets, uint32_t id);
// Wait for this before navigating. Otherwise the page can load before the agent is in place.
bool lap_targets_have_script(const lap_targets *targets, const char *session);

#endif
