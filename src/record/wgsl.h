// Reads from WGSL source what the WebGPU API does not tell. It scans, and does not validate: any
// text is safe, and text that is not WGSL gives no answer.
#ifndef LAP_RECORD_WGSL_H
#define LAP_RECORD_WGSL_H

#include "base/text.h"

typedef enum { LAP_STAGE_VERTEX, LAP_STAGE_FRAGMENT, LAP_STAGE_COMPUTE } lap_shader_stage;

// The name of the first entry point of a stage, which is the one that a pipeline gets when it
// names none. A view into `code`; empty if there is none.
lap_str lap_wgsl_entry_point(lap_str code, lap_shader_stage stage);

#endif
