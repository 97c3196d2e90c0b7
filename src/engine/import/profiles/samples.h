// What the importers of profiles share: stacks of functions, and samples that have a weight of
// their own. A thread's samples never overlap, so one that would starts when the one before it
// ends.
#ifndef LAP_ENGINE_IMPORT_PROFILES_SAMPLES_H
#define LAP_ENGINE_IMPORT_PROFILES_SAMPLES_H

#include "base/units.h"
#include "engine/store/builder.h"
#include "engine/store/scale.h"

// The members are strings of the builder, but for the line.
typedef struct {
  uint32_t name, category, file, line;
} lap_function;

uint32_t lap_function_site(lap_builder *builder, lap_function function);
// The stack in which `parent` calls the function.
uint32_t lap_call_stack(lap_builder *builder, uint32_t parent, lap_function function);

typedef struct {
  uint32_t thread, stack;
  int64_t start_ns; // LAP_UNKNOWN_NS if the file has no times
  int64_t weight;
  int64_t count; // of the samples that it stands for; 0 is taken as 1
  uint32_t arguments;
} lap_weighted_sample;

// Zero it and set `builder`.
typedef struct {
  lap_builder *builder;
  LAP_ARRAY(lap_weighted_sample) list;
} lap_samples;

void lap_samples_add(lap_samples *samples, lap_weighted_sample sample);
// Passes the samples to the builder, and frees the list.
void lap_samples_finish(lap_samples *samples);

// How many powers of ten turn a unit such as "milliseconds" into the unit of the trace.
lap_unit lap_unit_named(lap_str name, int *scale);

// The thread of a file that names none.
uint32_t lap_only_thread(lap_builder *builder);

#endif
