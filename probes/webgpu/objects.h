// What the probe remembers about the program's objects. The program keeps the library's real
// handles. A record lives while the program has a reference to the object, or another record holds
// it. Hold the probe's lock to use anything here.
#ifndef LAP_WEBGPU_OBJECTS_H
#define LAP_WEBGPU_OBJECTS_H

#include "probe/recorder/access.h"
#include "wgpu/abi.h"

enum { LAP_MOST_BIND_GROUPS = 8 };

typedef enum {
  LAP_OBJECT_DEVICE,
  LAP_OBJECT_QUEUE,
  LAP_OBJECT_RESOURCE,
  LAP_OBJECT_VIEW,
  LAP_OBJECT_QUERY_SET,
  LAP_OBJECT_MODULE,
  LAP_OBJECT_PIPELINE,
  LAP_OBJECT_LAYOUT,
  LAP_OBJECT_GROUP,
  LAP_OBJECT_BUNDLE,
  LAP_OBJECT_ENCODER,
  LAP_OBJECT_PASS,
} lap_object_kind;

// The first member of every record.
typedef struct {
  wg_handle handle;
  lap_object_kind kind;
  uint32_t references; // the program's
  uint32_t holders;
} lap_object;

// It is never freed.
typedef struct lap_probed_device {
  lap_object object;
  lap_device_id id;
  wg_handle adapter; // these two are references of the probe's own, until it is retired
  wg_handle queue;
  bool hides_timestamps;
  bool is_retired;
  uint32_t awaited_callbacks; // the program's
  int64_t used_ns;            // when the program last submitted or polled
  // The probe's own work.
  wg_handle own_encoder;
  bool has_error_scopes;
  bool is_submitting;
  LAP_ARRAY(struct lap_own_submit {
    wg_handle commands;
    struct lap_probe_set *set;
  }) own_submits;
} lap_probed_device;

typedef struct {
  lap_object object;
  lap_probed_device *device;
} lap_probed_queue;

// How a divided pass uses a resource: in a bind group, or in an indirect draw or a bundle.
typedef enum { LAP_USED_IN_GROUP = 1, LAP_USED_APART } lap_divided_use;

// A buffer or a texture.
typedef struct {
  lap_object object;
  lap_probed_device *device;
  lap_resource_kind kind;
  bool is_storage;
  bool is_counted; // as live memory, in `memory_group`
  uint32_t memory_group;
  double bytes, texel_bytes;
  lap_text label;
  uint32_t graph_serial; // of the request in which it has `graph_id`
  uint32_t graph_id;
  uint64_t bundle_serial; // of the last bundle that used it, and how
  uint32_t bundle_access;
  uint64_t divided_serial; // the same for a divided pass, with lap_divided_use bits
  uint32_t divided_uses;
  uint32_t format, width, height, samples; // of a texture
} lap_probed_resource;

typedef struct {
  lap_object object;
  lap_probed_resource *texture;
  uint32_t level;
} lap_probed_view;

typedef struct {
  lap_object object;
  lap_probed_device *device;
  uint32_t serial;
  uint32_t timestamp_count; // 0 once it is destroyed
} lap_probed_query_set;

typedef struct {
  lap_object object;
  lap_text label;
  lap_text code;
} lap_probed_module;

typedef struct {
  lap_object object;
  lap_text label;
  bool is_compute;
  bool was_used;
  uint32_t topology;
  uint32_t stage_count;
  lap_probed_module *modules[2]; // NULL for one that is not WGSL
  lap_text entry_points[2];
  lap_string_id name; // good for `name_epoch`
  uint32_t name_epoch;
  bool is_analysed;
  lap_binding_accesses accesses;
} lap_probed_pipeline;

typedef struct {
  lap_probed_resource *resource; // NULL in a layout
  uint32_t binding;
  unsigned facts;    // LAP_BINDING_ bits, in a layout or a bind group
  lap_access access; // in a bundle
} lap_bound_resource;

// Of a pass or a bundle, by lap_count_kind.
typedef struct {
  double of[LAP_COUNT_PIPELINE_SWITCHES + 1];
} lap_draw_counts;

// A layout, a bind group, or all that a bundle uses.
typedef struct {
  lap_object object;
  LAP_ARRAY(lap_bound_resource) entries;
  uint32_t identity;       // of a bind group: a hash of its buffers, as lap_draw asks for
  uint64_t divided_serial; // of the last divided pass that bound it
  // Of a bundle.
  lap_draw_counts counts;
  lap_probed_pipeline *only_pipeline; // NULL if it has several
  lap_text label;
} lap_probed_bindings;

// Also the command buffer that it becomes.
typedef struct {
  lap_object object;
  lap_probed_device *device;
  lap_encoder_id id;                          // 0 once it has been finished or submitted
  LAP_ARRAY(lap_probed_query_set *) borrowed; // each with a reference of the probe's own
  wg_timestamp_writes copy_end;               // of the open run of copies, if it has a set
} lap_probed_encoder;

// A pass, or a bundle's encoder.
typedef struct {
  lap_object object;
  lap_encoder_id encoder; // 0 once it has ended
  bool is_watched;        // its bindings are followed
  bool follows_draws;
  bool has_new_bindings;
  bool has_other_pipelines;
  bool has_offsets[LAP_MOST_BIND_GROUPS];
  wg_handle vertex_buffer; // in the first slot; only to look up
  lap_probed_pipeline *pipeline;
  lap_probed_bindings *groups[LAP_MOST_BIND_GROUPS];
  lap_probed_bindings *bundle; // being made
  uint64_t bundle_serial;
  wg_handle counted_pipeline; // only to compare with the next
  uint32_t topology;
  lap_draw_counts counts;
  struct lap_split_state *split; // NULL unless the pass may be split
} lap_probed_pass;

// A zeroed record with one reference, or NULL for no handle or no memory.
void *lap_object_add(wg_handle handle, lap_object_kind kind, size_t bytes);
// NULL unless the program has such an object.
void *lap_object_find(wg_handle handle, lap_object_kind kind);
// Both take NULL. The first returns its argument.
void *lap_object_hold(void *object);
void lap_object_let_go(void *object);
// The program has released a reference.
void lap_object_release(wg_handle handle);

#define LAP_OBJECT_NEW(type, handle, kind) ((type *)lap_object_add(handle, kind, sizeof(type)))

#endif
