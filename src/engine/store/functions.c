#include "engine/store/functions.h"

#include "base/decimal.h"
#include "base/hash.h"

static bool find_key(lap_functions *functions, lap_index *known, uint32_t stack) {
  const lap_trace *trace = functions->trace;
  const lap_stack_frame *call = &trace->stacks.items[stack];
  if (call->site >= trace->sites.count) return true;
  const uint32_t *strings = trace->sites.items[call->site].strings;
  uint32_t *key = &functions->of_stack[stack];
  *key = trace->dimensions[LAP_BY_NAME].map[call->site];
  if (!strings[LAP_BY_GROUP] && !call->line) return true;
  const uint64_t hash = lap_hash_mix(
      lap_hash_mix(0, (uint64_t)strings[LAP_BY_NAME] << 32 | strings[LAP_BY_GROUP]), call->line);
  *key = functions->name_count + functions->stacks.count;
  return lap_index_find(known, hash, key) ||
         (lap_index_add(known, hash, *key) && LAP_APPEND(functions->stacks, stack));
}

bool lap_functions_find(lap_functions *functions, const lap_trace *trace) {
  *functions =
      (lap_functions){.trace = trace,
                      .of_stack = calloc((size_t)trace->stacks.count + 1, sizeof(uint32_t)),
                      .name_count = lap_trace_key_count(trace, LAP_BY_NAME)};
  lap_index known = {0};
  // The first key past the names is for samples with no stack.
  bool has_memory = functions->of_stack && LAP_APPEND(functions->stacks, 0);
  if (has_memory) functions->of_stack[0] = functions->name_count;
  for (uint32_t stack = 1; has_memory && stack < trace->stacks.count; stack++)
    has_memory = find_key(functions, &known, stack);
  functions->key_count = functions->name_count + functions->stacks.count;
  lap_index_free(&known);
  return has_memory;
}

void lap_functions_free(lap_functions *functions) {
  free(functions->of_stack);
  free(functions->stacks.items);
  *functions = (lap_functions){0};
}

uint32_t lap_function_of(const lap_functions *functions, uint32_t site, uint32_t stack) {
  const lap_trace *trace = functions->trace;
  if (stack && stack < trace->stacks.count) return functions->of_stack[stack];
  return site < trace->sites.count ? trace->dimensions[LAP_BY_NAME].map[site]
                                   : functions->name_count;
}

lap_keys lap_function_keys(const lap_functions *functions, lap_kind kind) {
  const lap_trace *trace = functions->trace;
  if (kind != LAP_KIND_SAMPLES || trace->stacks.count < 2)
    return lap_trace_keys(trace, LAP_BY_NAME);
  return (lap_keys){
      .field = LAP_FIELD_VALUE, .map = functions->of_stack, .map_count = trace->stacks.count};
}

const lap_stack_frame *lap_function_call(const lap_functions *functions, uint32_t key) {
  if (key < functions->name_count || key >= functions->key_count) return NULL;
  return lap_trace_frame(functions->trace, functions->stacks.items[key - functions->name_count]);
}

void lap_put_function_label(const lap_functions *functions, uint32_t key, lap_text *out) {
  const lap_stack_frame *call = lap_function_call(functions, key);
  if (!call) {
    lap_trace_put_label(functions->trace, LAP_BY_NAME, key, out);
    return;
  }
  const lap_str name = lap_site_text(functions->trace, call->site, LAP_BY_NAME),
                file = lap_site_text(functions->trace, call->site, LAP_BY_GROUP);
  lap_text_append(out, name.size ? name : LAP_STR("(anonymous)"));
  lap_text_put(out, " (");
  lap_text_append(out, file);
  if (call->line) {
    lap_text_put(out, file.size ? ":" : "line ");
    lap_decimal_append(out, call->line, 0);
  }
  lap_text_put_char(out, ')');
}
