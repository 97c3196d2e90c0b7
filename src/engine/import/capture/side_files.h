// Merges the Chrome traces and CPU profiles that a capture names into the capture's own trace, on
// its clock. A file that cannot be used is a warning.
#ifndef LAP_ENGINE_IMPORT_CAPTURE_SIDE_FILES_H
#define LAP_ENGINE_IMPORT_CAPTURE_SIDE_FILES_H

#include "engine/import/input.h"
#include "engine/store/builder.h"

// An instant of this category is on each thread that ran a segment. Its name is the prefix and the
// id of that segment's process.
#define LAP_SEGMENT_THREAD_CATEGORY "gpulap"
#define LAP_SEGMENT_THREAD_PREFIX "segment "

// Texts are the builder's strings.
typedef struct {
  uint32_t name;
  int64_t offset_ns; // from its clock to the capture's; LAP_UNKNOWN_NS if the capture does not say
  uint32_t run;      // as in lap_segment_info
  // Where the samples of a CPU profile go.
  uint32_t process_id, thread_id;
  bool is_of_segment;
} lap_named_file;

typedef LAP_ARRAY(lap_named_file) lap_named_files;

void lap_merge_side_files(lap_builder *builder, const lap_named_files *files,
                          const lap_source *source, const lap_trace_options *options);

#endif
