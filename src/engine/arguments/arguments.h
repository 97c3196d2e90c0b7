// The arguments of events as a dimension, "arg:KEY". A key is a member's name, or a path such as
// "data.url". The trace must have been opened with its arguments.
#ifndef LAP_ENGINE_ARGUMENTS_ARGUMENTS_H
#define LAP_ENGINE_ARGUMENTS_ARGUMENTS_H

#include "base/string_table.h"
#include "engine/store/store.h"

#define LAP_ARGUMENT_PREFIX "arg:"

// The KEY of "arg:KEY"; empty for any other text.
lap_str lap_argument_key_of(lap_str dimension);

// The values that one key has. Key 0 stands for the rows without one, and for the empty string.
typedef struct {
  lap_strings labels; // by key: a string's text, or any other value's JSON
  uint32_t *map;      // by the id of a row's arguments
  lap_keys keys;
  uint32_t key_count;
} lap_argument_values;

// False if memory runs out. Free the values whatever the result.
bool lap_argument_values_find(lap_argument_values *values, const lap_trace *trace, lap_str key);
void lap_argument_values_free(lap_argument_values *values);

// Scratch memory for one thread. Zeroed is ready.
typedef struct {
  lap_text json, path, name, value;
} lap_argument_reader;

void lap_argument_reader_free(lap_argument_reader *reader);

// Gets each member at any depth, with its path and its text, and returns whether to stop there.
typedef bool lap_argument_visitor(void *context, lap_str path, lap_str value, bool is_object);
// Visits a row's arguments, and then those of its end. True if the visitor stopped.
bool lap_visit_arguments(lap_argument_reader *reader, const lap_trace *trace, uint32_t arguments,
                         lap_argument_visitor *visit, void *context);

// Adds the keys that a sample of the rows has, up to `most_keys`.
void lap_list_argument_keys(const lap_trace *trace, uint32_t most_keys, lap_strings *keys);

#endif
