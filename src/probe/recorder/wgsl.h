// Reads from WGSL source what the WebGPU API does not tell. It scans, and does not validate: any
// text is safe, and text that is not WGSL gives no answer.
#ifndef LAP_PROBE_RECORDER_WGSL_H
#define LAP_PROBE_RECORDER_WGSL_H

#include "probe/recorder/graph.h"

// The name of the first entry point of a stage, which is the one that a pipeline gets when it
// names none. A view into `code`; empty if there is none.
lap_str lap_wgsl_entry_point(lap_str code, lap_shader_stage stage);

// The name of the first storage buffer or texture that the code may write. A view into `code`;
// empty if there is none.
lap_str lap_wgsl_first_output(lap_str code);

// A group or binding number that could not be worked out.
#define LAP_UNKNOWN_BINDING UINT32_MAX

typedef struct {
  uint32_t group;
  uint32_t binding;
  uint32_t access; /* a lap_access */
} lap_binding_access;
typedef LAP_ARRAY(lap_binding_access) lap_binding_accesses;

// Appends the bindings that an entry point uses, with what its code does to each: a `read_write`
// one that it only assigns to is written, and not read. Code that lacks the entry point, such as
// the empty text for a SPIR-V shader, gives one unknown binding. Returns false if memory runs out.
bool lap_wgsl_accesses(lap_str code, lap_str entry_point, lap_binding_accesses *accesses);

#endif
