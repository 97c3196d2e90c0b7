// The table from handles to records, and the hooks that follow reference counts.
#include "webgpu/probe.h"

static size_t home_of(wg_handle handle) {
  return (size_t)((uintptr_t)handle * UINT64_C(0x9E3779B97F4A7C15) >> 32) &
         (lap_webgpu.table_capacity - 1);
}

// The place that has the handle, or the empty one where it would go.
static lap_object **place_of(wg_handle handle) {
  size_t at = home_of(handle);
  while (lap_webgpu.table[at] && lap_webgpu.table[at]->handle != handle)
    at = (at + 1) & (lap_webgpu.table_capacity - 1);
  return &lap_webgpu.table[at];
}

static bool make_room(void) {
  if (lap_webgpu.object_count < lap_webgpu.table_capacity / 2) return true;
  lap_object **const old = lap_webgpu.table;
  const size_t old_capacity = lap_webgpu.table_capacity;
  const size_t capacity = LAP_MAX(2 * old_capacity, 256);
  lap_object **table = lap_counted(calloc(capacity, sizeof *table));
  if (!table) return false;
  lap_webgpu.table = table;
  lap_webgpu.table_capacity = capacity;
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i]) *place_of(old[i]->handle) = old[i];
  free(old);
  return true;
}

// Later entries move up into the hole, so that no search stops short.
static void remove_at(size_t hole) {
  const size_t mask = lap_webgpu.table_capacity - 1;
  for (size_t at = (hole + 1) & mask; lap_webgpu.table[at]; at = (at + 1) & mask) {
    if (((at - home_of(lap_webgpu.table[at]->handle)) & mask) < ((at - hole) & mask)) continue;
    lap_webgpu.table[hole] = lap_webgpu.table[at];
    hole = at;
  }
  lap_webgpu.table[hole] = NULL;
  lap_webgpu.object_count--;
}

static void free_pipeline(lap_probed_pipeline *pipeline) {
  lap_text_free(&pipeline->label);
  for (uint32_t i = 0; i < pipeline->stage_count; i++) {
    lap_object_let_go(pipeline->modules[i]);
    lap_text_free(&pipeline->entry_points[i]);
  }
  LAP_RELEASE(pipeline->accesses);
}

static void free_bindings(lap_probed_bindings *bindings) {
  LAP_EACH (lap_bound_resource, entry, bindings->entries) lap_object_let_go(entry->resource);
  LAP_RELEASE(bindings->entries);
  lap_object_let_go(bindings->only_pipeline);
  lap_text_free(&bindings->label);
}

static void free_if_unused(void *record) {
  const lap_object *object = record;
  if (object->references || object->holders) return;
  switch (object->kind) {
  case LAP_OBJECT_RESOURCE:
    lap_resource_end_life(record);
    lap_text_free(&((lap_probed_resource *)record)->label);
    break;
  case LAP_OBJECT_VIEW: lap_object_let_go(((lap_probed_view *)record)->texture); break;
  case LAP_OBJECT_MODULE:
    lap_text_free(&((lap_probed_module *)record)->label);
    lap_text_free(&((lap_probed_module *)record)->code);
    break;
  case LAP_OBJECT_PIPELINE: free_pipeline(record); break;
  case LAP_OBJECT_LAYOUT:
  case LAP_OBJECT_GROUP:
  case LAP_OBJECT_BUNDLE: free_bindings(record); break;
  case LAP_OBJECT_ENCODER: lap_encoder_forget(record); break;
  case LAP_OBJECT_PASS: lap_pass_forget(record); break;
  default: break;
  }
  if (object->kind == LAP_OBJECT_PASS && !lap_webgpu.spare_pass)
    lap_webgpu.spare_pass = record;
  else
    free(record);
}

// Passes come one after another, so each gets the record of the last, which is still in the cache.
static void *new_record(lap_object_kind kind, size_t bytes) {
  void *spare = kind == LAP_OBJECT_PASS ? lap_webgpu.spare_pass : NULL;
  if (!spare) return lap_counted(calloc(1, bytes));
  lap_webgpu.spare_pass = NULL;
  return memset(spare, 0, bytes);
}

void *lap_object_add(wg_handle handle, lap_object_kind kind, size_t bytes) {
  lap_object *object = handle && make_room() ? new_record(kind, bytes) : NULL;
  if (!object) return NULL;
  *object = (lap_object){.handle = handle, .kind = kind, .references = 1};
  lap_object **place = place_of(handle);
  lap_object *stale = *place; // its last release did not come this way
  *place = object;
  lap_webgpu.object_count += !stale;
  if (stale) {
    stale->references = 0;
    free_if_unused(stale);
  }
  return object;
}

static lap_object *find(wg_handle handle) {
  return lap_webgpu.table ? *place_of(handle) : NULL;
}

void *lap_object_find(wg_handle handle, lap_object_kind kind) {
  lap_object *object = find(handle);
  return object && object->kind == kind ? object : NULL;
}

void *lap_object_hold(void *object) {
  if (object) ((lap_object *)object)->holders++;
  return object;
}

void lap_object_let_go(void *object) {
  if (!object) return;
  ((lap_object *)object)->holders--;
  free_if_unused(object);
}

void lap_object_release(wg_handle handle) {
  lap_object *object = find(handle);
  if (!object || --object->references) return;
  remove_at((size_t)(place_of(handle) - lap_webgpu.table));
  free_if_unused(object);
}

static void count_reference(wg_handle handle) {
  lap_probe_lock();
  lap_object *object = find(handle);
  if (object) object->references++;
  lap_probe_unlock();
}

// Before the library's own release, after which another object may get the same address.
static void count_release(wg_handle handle) {
  lap_probe_lock();
  lap_object_release(handle);
  lap_probe_unlock();
}

#define COUNTING_HOOKS(type, may_be_known)                                                         \
  void lap_hook_##type##AddRef(wg_handle handle) {                                                 \
    if (may_be_known) count_reference(handle);                                                     \
    wgpu.type##AddRef(handle);                                                                     \
  }                                                                                                \
  void lap_hook_##type##Release(wg_handle handle) {                                                \
    if (may_be_known) count_release(handle);                                                       \
    wgpu.type##Release(handle);                                                                    \
  }

COUNTING_HOOKS(BindGroup, true)
COUNTING_HOOKS(BindGroupLayout, true)
COUNTING_HOOKS(Buffer, true)
COUNTING_HOOKS(ComputePipeline, true)
COUNTING_HOOKS(QuerySet, true)
COUNTING_HOOKS(Queue, true)
COUNTING_HOOKS(RenderBundle, true)
COUNTING_HOOKS(RenderBundleEncoder, true)
COUNTING_HOOKS(RenderPipeline, true)
COUNTING_HOOKS(ShaderModule, true)
COUNTING_HOOKS(Texture, true)
COUNTING_HOOKS(TextureView, true)
COUNTING_HOOKS(CommandBuffer, lap_probe_is_encoding())
COUNTING_HOOKS(CommandEncoder, lap_probe_is_encoding())
COUNTING_HOOKS(ComputePassEncoder, lap_probe_is_encoding())
COUNTING_HOOKS(RenderPassEncoder, lap_probe_is_encoding())

void lap_hook_DeviceAddRef(wg_handle handle) {
  count_reference(handle);
  wgpu.DeviceAddRef(handle);
}
