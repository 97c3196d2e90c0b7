// Works out WGSL's constant integer expressions, as in `@binding(FIRST + 0x2)`.
#ifndef LAP_PROBE_RECORDER_WGSL_CONSTANTS_H
#define LAP_PROBE_RECORDER_WGSL_CONSTANTS_H

#include "base/text.h"

#define LAP_WGSL_UNKNOWN INT64_MIN

// Gives the value of a named constant, or LAP_WGSL_UNKNOWN. `depth` is for a nested evaluation.
typedef int64_t lap_wgsl_lookup(void *context, lap_str name, unsigned depth);

// The value of the expression that `code` starts with, which must end at `)`, `,` or `;`. It knows
// integer literals, the arithmetic and bitwise operators, u32, i32, min and max. Anything else
// gives LAP_WGSL_UNKNOWN. `depth` is 0 outside a lookup.
int64_t lap_wgsl_evaluate(lap_str code, lap_wgsl_lookup *lookup, void *context, unsigned depth);

#endif
