// A pass that goes on as several real passes. The program keeps the handle of the first, and its
// calls go to the latest. Each is forwarded once; a new real pass gets the state again.
//
// One thread uses a pass at a time, so its split state needs no lock.
#ifndef LAP_WEBGPU_SPLIT_PASS_H
#define LAP_WEBGPU_SPLIT_PASS_H

#include "webgpu/probe.h"

enum { LAP_MOST_OFFSETS = 16, LAP_CONSTANT_WORDS = 64 };

// Its handles are references of the probe's own, except for the first pass.
typedef struct lap_split_state {
  wg_handle encoder;
  wg_handle first_pass;
  wg_handle pass;
  lap_text label;
  wg_handle pipeline;
  struct {
    wg_handle handle;
    size_t offset_count;
    uint32_t offsets[LAP_MOST_OFFSETS];
  } groups[LAP_MOST_BIND_GROUPS];
  LAP_ARRAY(lap_text) debug_groups;
  uint32_t constants[LAP_CONSTANT_WORDS];
  uint8_t constant_stages[LAP_CONSTANT_WORDS];
  uint64_t set_constants; // a bit a word: set under this pipeline
  // Set under an earlier one, so the library may or may not have cleared it.
  uint64_t doubtful_constants;
  bool must_stay_whole;
  struct lap_divided_state *divided; // NULL for a compute pass
} lap_split_state;

// One call of the program on a pass.
typedef struct {
  wg_handle real;
  lap_probed_pass *pass;  // NULL unless it is open and recorded
  lap_split_state *split; // NULL unless it is open and may be split
  bool is_locked;
} lap_pass_call;

// Takes the lock if the call is of interest. Every pass that has been split is a watched one.
static inline lap_pass_call lap_pass_enter(wg_handle handle, bool is_of_interest) {
  if (!is_of_interest) return (lap_pass_call){.real = handle};
  lap_probe_lock();
  lap_probed_pass *pass = lap_object_find(handle, LAP_OBJECT_PASS);
  const bool is_open = pass && pass->encoder;
  return (lap_pass_call){pass && pass->split ? pass->split->pass : handle, is_open ? pass : NULL,
                         is_open ? pass->split : NULL, true};
}

// Returns the real pass.
static inline wg_handle lap_pass_leave(const lap_pass_call *call) {
  if (call->is_locked) lap_probe_unlock();
  return call->real;
}

static inline wg_text lap_wg_of_text(const lap_text *text) {
  return (wg_text){lap_text_c_string(text), text->size};
}

// Returns NULL if memory runs out.
lap_split_state *lap_split_create(wg_handle encoder, wg_handle pass, lap_str label);

// Each keeps what a forwarded call has set, and does nothing for a NULL `split`.
void lap_split_keep_pipeline(lap_split_state *split, wg_handle pipeline);
void lap_split_keep_group(lap_split_state *split, uint32_t index, wg_handle group,
                          size_t offset_count, const uint32_t *offsets);
void lap_split_keep_constants(lap_split_state *split, uint64_t stages, uint32_t offset,
                              uint32_t size, const void *data);

// The whole hook for either kind of pass, given the library's function for that kind.
void lap_forward_push_group(void (*push)(wg_handle, wg_text), wg_handle handle, wg_text label);
void lap_forward_pop_group(void (*pop)(wg_handle), wg_handle handle);

void lap_split_end_piece(lap_split_state *split);
// Goes on in a new real pass, in the same debug groups.
void lap_split_begin_piece(lap_split_state *split, wg_handle pass);
// Sets the pipeline, the bind groups and the push constants again.
void lap_split_repeat_bindings(const lap_split_state *split);
void lap_split_clear_bindings(lap_split_state *split);
// Once the pass has ended.
void lap_split_release(lap_split_state *split);

#endif
