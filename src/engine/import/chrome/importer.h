// Gives trace events their meaning. It takes them in file order, on one thread at a time.
#ifndef LAP_ENGINE_IMPORT_CHROME_IMPORTER_H
#define LAP_ENGINE_IMPORT_CHROME_IMPORTER_H

#include "engine/import/chrome/events.h"
#include "engine/import/damage.h"
#include "engine/import/profile.h"

typedef enum {
  LAP_SKIP_NOT_EVENT,
  LAP_SKIP_NO_TIME,
  LAP_SKIP_TIME_RANGE,
  LAP_SKIP_NEGATIVE,
  LAP_SKIP_NO_DURATION,
  LAP_SKIP_PHASE,
  LAP_SKIP_COUNTER,
  LAP_SKIP_COUNT
} lap_skip_reason;

// What gpulap's agent leaves in a trace through console.timeStamp: "gpulap SEGMENT MILLISECONDS".
typedef struct {
  uint32_t segment, thread;
  int64_t time_ns, capture_ns; // one moment, on the trace's clock and on the capture's
} lap_segment_mark;
typedef LAP_ARRAY(lap_segment_mark) lap_segment_marks;

// Zeroed, with `builder` set here and in `listed`, is ready.
typedef struct {
  lap_builder *builder;
  lap_cursor arguments;
  lap_text scratch;
  LAP_ARRAY(lap_profile) profiles;
  lap_index profile_index;
  lap_profile listed;          // `samples` and `stackFrames`
  lap_segment_marks *marks;    // if set, they go here in place of the trace
  LAP_ARRAY(lap_owner) labels; // of processes, each in `name`
  lap_damage damage;
  uint64_t event_count, repaired_count;
  uint64_t skipped[LAP_SKIP_COUNT];
} lap_importer;

void lap_import_events(lap_importer *importer, const lap_event_batch *batch);
// Takes an event called Profile, ProfileChunk or CpuProfile, with its arguments as JSON.
void lap_importer_add_profile_part(lap_importer *importer, lap_str name, uint32_t thread,
                                   uint64_t id, int64_t time_ns, lap_str arguments);
// Notes a process's labels, which join its name at the end.
void lap_importer_label_process(lap_importer *importer, uint32_t process, uint32_t labels);
void lap_importer_note_data_loss(lap_importer *importer);
// Adds the samples and the warnings, and frees the importer.
void lap_importer_finish(lap_importer *importer);

// event_array.c: reads events from the cursor's place on, on all workers. Commas between them
// are optional. The result says whether a ']' ended them.
bool lap_read_events(lap_importer *importer, lap_cursor *cursor, const lap_trace_options *options);

#endif
