// What a probe says about a frame besides its times: the work that may have held it up, exact
// counts, and the resources that are alive. docs/stutter.md explains each.
#ifndef LAP_CAPTURE_CAUSES_H
#define LAP_CAPTURE_CAUSES_H

#include "base/string_table.h"

typedef enum {
  LAP_CAUSE_COMPILE,
  LAP_CAUSE_UPLOAD,
  LAP_CAUSE_ALLOCATION,
  LAP_CAUSE_READBACK,
  LAP_CAUSE_COPY,
  LAP_CAUSE_SCRIPT,
  LAP_CAUSE_GC,
  LAP_CAUSE_LAYOUT,
  LAP_CAUSE_GPU,
  LAP_CAUSE_UNEXPLAINED,
  LAP_CAUSE_KIND_COUNT
} lap_cause_kind;

// Where a cause's time was spent.
typedef enum {
  LAP_IN_CALLBACK, // in a frame callback or a scope, so the frame's CPU parts include it
  LAP_IN_TASK,     // on the same thread, outside those
  LAP_IN_QUEUE,    // between the program and the GPU: in the GPU process, the driver or the queue
  LAP_IN_PASS, // a note on the frame's GPU work. Of kind `gpu`, it is how long scopes waited for
               // that
  LAP_CAUSE_SITE_COUNT
} lap_cause_site;

typedef struct {
  lap_cause_kind kind;
  lap_cause_site site;
  lap_string_id name;
  lap_string_id place; // of a script, such as "save.js:12"; or 0
  lap_string_id inner; // the function deep inside a script that took most of its time; or 0
  uint32_t others;     // further pipelines or resources that share the time with `name`
  int64_t start_ns;    // known only until the cause is written to a row
  int64_t duration_ns;
  double bytes; // 0 if it has none
} lap_cause;
typedef LAP_ARRAY(lap_cause) lap_causes;

// The name of a timed run of copies is this, and then its destination.
#define LAP_COPY_PREFIX "copy to "

typedef enum {
  LAP_COUNT_DRAWS,
  LAP_COUNT_TRIANGLES,
  LAP_COUNT_INDIRECT_DRAWS,
  LAP_COUNT_DISPATCHES,
  LAP_COUNT_INDIRECT_DISPATCHES,
  LAP_COUNT_PIPELINE_SWITCHES,
  LAP_COUNT_PASSES,
  LAP_COUNT_SUBMITS,
  LAP_COUNT_UPLOAD_BYTES,
  LAP_COUNT_READBACK_BYTES,
  LAP_COUNT_PIPELINES_CREATED,
  LAP_COUNT_BIND_GROUPS_CREATED,
  LAP_COUNT_GPU_WAITS,
  LAP_COUNT_GPU_MEMORY_BYTES,
  LAP_COUNT_ERRORS, // last, since only `gpulap record` sees errors
  LAP_COUNT_KINDS
} lap_count_kind;

// What a native program waited for. A frame's total of each is a note of the kind `gpu`.
typedef enum {
  LAP_WAIT_GPU,
  LAP_WAIT_ACQUIRE,
  LAP_WAIT_PRESENT,
  LAP_WAIT_KIND_COUNT
} lap_wait_kind;
// The name of a note of the kind `script`: the CPU time of the thread that presents.
#define LAP_RUNNING_NOTE "presenting thread"

typedef enum {
  LAP_MEMORY_BUFFER,
  LAP_MEMORY_TEXTURE,
  LAP_MEMORY_HEAP,
  LAP_MEMORY_KIND_COUNT
} lap_memory_kind;

// The live buffers or textures that have one label, apart from its numbers; or a heap's
// allocations.
typedef struct {
  lap_string_id label; // 0 for those that have none
  bool is_texture;
  bool is_heap;
  uint32_t count;
  double bytes; // an estimate
} lap_resource_group;
typedef LAP_ARRAY(lap_resource_group) lap_resource_groups;

static inline lap_memory_kind lap_memory_kind_of(const lap_resource_group *group) {
  return group->is_heap      ? LAP_MEMORY_HEAP
         : group->is_texture ? LAP_MEMORY_TEXTURE
                             : LAP_MEMORY_BUFFER;
}

// The names that files use for the enums above.
extern const char *const lap_cause_kind_names[LAP_CAUSE_KIND_COUNT];
extern const char *const lap_cause_site_names[LAP_CAUSE_SITE_COUNT];
extern const char *const lap_wait_names[LAP_WAIT_KIND_COUNT]; // of the notes; the first has none
extern const char *const lap_memory_kind_names[LAP_MEMORY_KIND_COUNT];
extern const char *const lap_count_names[LAP_COUNT_KINDS];

// Such as "64 MiB".
void lap_put_bytes(lap_text *out, double bytes);
// The pipeline, resource, function or pass. It is empty for the other kinds.
lap_str lap_cause_name(const lap_cause *cause, const lap_strings *names);
// Such as "uploaded 64 MiB to terrain". The result holds users' text.
void lap_put_cause(lap_text *out, const lap_cause *cause, const lap_strings *names);

#endif
