// Functions as a dimension. A sampled function is told from another of its name by its file and
// line. A span has no such place, so its function is its name.
#ifndef LAP_ENGINE_STORE_FUNCTIONS_H
#define LAP_ENGINE_STORE_FUNCTIONS_H

#include "engine/store/store.h"

#define LAP_FUNCTION_WORD "function"

// The first keys are those of LAP_BY_NAME, and stand for functions with no place.
typedef struct {
  const lap_trace *trace;
  uint32_t *of_stack;
  LAP_ARRAY(uint32_t) stacks; // for each key past the names: a call of that function
  uint32_t name_count, key_count;
} lap_functions;

// Borrows the trace. Returns false if memory runs out. Free it whatever the result.
bool lap_functions_find(lap_functions *functions, const lap_trace *trace);
void lap_functions_free(lap_functions *functions);

// The key of a call: of `stack` if that exists, and else of `site`.
uint32_t lap_function_of(const lap_functions *functions, uint32_t site, uint32_t stack);
lap_keys lap_function_keys(const lap_functions *functions, lap_kind kind);
// A call of the function; NULL if it has no place.
const lap_stack_frame *lap_function_call(const lap_functions *functions, uint32_t key);
// Such as "update (physics.js:12)".
void lap_put_function_label(const lap_functions *functions, uint32_t key, lap_text *out);

#endif
