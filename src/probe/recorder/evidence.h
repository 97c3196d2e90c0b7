// What a host tells the recorder so that it can count a frame's work, and say what held the frame
// up. The rules of recorder.h apply.
#ifndef LAP_PROBE_RECORDER_EVIDENCE_H
#define LAP_PROBE_RECORDER_EVIDENCE_H

#include "probe/recorder/recorder.h"

enum {
  // A smaller upload or allocation is only counted. If such a call blocks, it waits for other work.
  LAP_LEAST_TIMED_BYTES = 64 << 10,
  // From this size on, it also leaves work for the queue.
  LAP_LEAST_QUEUED_BYTES = 4 << 20
};

// ---- Counts (counts.c) ----

// Work outside encoders. It goes to the frame whose callback does it, or else to the next submit's.
// Errors stay unknown until the host has counted some, which may be 0.
void lap_count(lap_recorder *recorder, lap_count_kind kind, double amount);
// It goes to the frame that submits the encoder. The recorder counts passes and dispatches itself.
void lap_encoder_count(lap_recorder *recorder, lap_encoder_id encoder, lap_count_kind kind,
                       double amount);

// ---- Causes (causes.c) ----

// Something that lasted from `cause.start_ns` until `end_ns`. By its site:
// - LAP_IN_CALLBACK or LAP_IN_TASK: the thread was busy with it.
// - LAP_IN_QUEUE: the call left work behind, which was seen to be done by `end_ns`. A host that
//   cannot see that gives the end of the call. The `bytes` of a pipeline are those of its code.
// - LAP_IN_PASS: a pipeline is used for the first time.
void lap_note_cause(lap_recorder *recorder, lap_cause cause, int64_t end_ns);
// The site of a call that the program makes now.
lap_cause_site lap_recorder_site(const lap_recorder *recorder);
// A wait for the GPU is over. `name` is the buffer's, or 0. It counts only if it ends a run, or no
// frame callback had been requested meanwhile, as otherwise it held nothing up.
void lap_note_wait(lap_recorder *recorder, lap_string_id name, double bytes, int64_t start_ns,
                   int64_t end_ns);
// A native program was blocked, though not in a way that held its frame loop up.
void lap_note_blocked(lap_recorder *recorder, lap_wait_kind kind, int64_t start_ns, int64_t end_ns);
// The CPU time that the thread which presents has had in the open frame.
void lap_note_running(lap_recorder *recorder, int64_t duration_ns);
// The host hears of long tasks some time after they end, so long frames wait for that.
void lap_expect_late_causes(lap_recorder *recorder);

// ---- Copies (passes.c) ----

// Before each copy or clear on an encoder that has no open pass. Small copies are not timed. With a
// slot, a timed run of copies begins: the host ends any earlier run, and writes the slot's first
// timestamp in an empty pass. It ends a run by writing the second, at the latest before the next
// pass or the encoder's finish.
lap_slot lap_copy_begin(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id target,
                        double bytes);

// ---- Memory (memory.c) ----

// What to call a buffer or a texture.
lap_string_id lap_resource_name(lap_recorder *recorder, lap_str label, bool is_texture);
// Returns its group, for lap_resource_remove. These two also work while the recorder is stopped.
uint32_t lap_resource_add(lap_recorder *recorder, lap_str label, bool is_texture, double bytes);
// The same for an allocation from a heap, whose name is the group.
uint32_t lap_heap_add(lap_recorder *recorder, lap_str heap, double bytes);
void lap_resource_remove(lap_recorder *recorder, uint32_t group, double bytes);

// For a format's name in WebGPU, such as "rgba8unorm".
double lap_texel_bytes(lap_str format);
// Over all mip levels. `depth` is 1 unless the texture is 3D.
double lap_texel_count(uint32_t width, uint32_t height, uint32_t depth, uint32_t level_count);

#endif
