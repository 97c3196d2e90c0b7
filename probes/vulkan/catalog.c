// The objects that give passes their names, and what their creation means for a frame.
#include "vulkan/replay.h"

#include <stdio.h>

static lap_handles objects;
static LAP_ARRAY(uint64_t) untold; // keys of pipelines

lap_vk_object *lap_catalog_find(uint64_t key) {
  return key ? lap_handles_find(&objects, key) : NULL;
}

// What another thread does may not hold the frame up, so it gets only time that nothing else
// claims.
static void note_creation(const lap_vk_object_facts *facts, lap_cause_kind kind, lap_string_id name,
                          double bytes) {
  if (facts->holds_up_frame)
    lap_probe_note_call(kind, name, bytes, facts->start_ns, facts->end_ns);
  else
    lap_note_cause(
        lap_probe.recorder,
        (lap_cause){kind, LAP_IN_QUEUE, name, .start_ns = facts->start_ns, .bytes = bytes},
        facts->end_ns);
}

static lap_string_id name_pipeline(const lap_vk_object *pipeline, bool is_title) {
  const lap_str first = lap_str_of(lap_text_c_string(&pipeline->data));
  const lap_str second = first.size < pipeline->data.size
                             ? lap_str_of(pipeline->data.data + first.size + 1)
                             : LAP_STR("");
  return lap_recorder_pipeline_name(
      lap_probe.recorder,
      &(lap_pipeline_facts){.label = lap_probe_name(lap_text_view(&pipeline->name)),
                            .shader_label = lap_probe_name(lap_text_view(&pipeline->shader_name)),
                            .entry_points = {lap_probe_name(first), lap_probe_name(second)},
                            .code_hash = pipeline->facts.code_hash,
                            .is_title = is_title});
}

static void tell_of_compile(lap_vk_object *pipeline) {
  if (!pipeline || !pipeline->is_untold) return;
  pipeline->is_untold = false;
  // Any bytes mark it as a pipeline, and its time is its weight among those made with it.
  note_creation(&pipeline->facts, LAP_CAUSE_COMPILE, name_pipeline(pipeline, true),
                1 + (double)(pipeline->facts.end_ns - pipeline->facts.start_ns) / LAP_US_NS);
}

void lap_catalog_tell_of_compiles(void) {
  LAP_EACH (const uint64_t, key, untold) tell_of_compile(lap_catalog_find(*key));
  untold.count = 0;
}

static void add_pipeline(lap_vk_object *pipeline) {
  const lap_vk_object *shader = lap_catalog_find(pipeline->facts.parent);
  if (shader) {
    pipeline->facts.code_hash += shader->facts.code_hash;
    if (shader->name.size) lap_text_set(&pipeline->shader_name, lap_text_view(&shader->name));
  }
  lap_count(lap_probe.recorder, LAP_COUNT_PIPELINES_CREATED, 1);
  pipeline->is_untold = lap_probe.segment && LAP_APPEND(untold, pipeline->facts.key);
}

static void add_memory(lap_vk_object *memory) {
  const lap_str heap = lap_text_view(&memory->data);
  memory->memory_group = lap_heap_add(lap_probe.recorder, heap, memory->facts.bytes);
  if (lap_probe.segment && memory->facts.bytes >= LAP_LEAST_TIMED_BYTES)
    note_creation(&memory->facts, LAP_CAUSE_ALLOCATION, lap_probe_name(heap), memory->facts.bytes);
}

void lap_catalog_add(const lap_vk_object_facts *facts, lap_str data) {
  lap_catalog_remove(facts->key);
  lap_vk_object *object = lap_counted(calloc(1, sizeof *object));
  if (!object || !lap_handles_add(&objects, facts->key, object)) {
    free(object);
    return;
  }
  object->facts = *facts;
  if (data.size) lap_text_set(&object->data, data);
  if (facts->type == VK_OBJECT_TYPE_PIPELINE) add_pipeline(object);
  if (facts->type == VK_OBJECT_TYPE_DEVICE_MEMORY) add_memory(object);
  if (facts->type == VK_OBJECT_TYPE_SWAPCHAIN_KHR)
    lap_probe_send_surface(facts->width, facts->height);
  if (facts->is_still_paced) lap_probe_notice_still_paced();
}

void lap_catalog_name(uint64_t key, lap_str name) {
  lap_vk_object *object = lap_catalog_find(key);
  if (!object) return;
  lap_text_set(&object->name, name);
  object->pass_name = 0;
}

void lap_catalog_remove(uint64_t key) {
  lap_vk_object *object = lap_handles_remove(&objects, key);
  if (!object) return;
  tell_of_compile(object);
  if (object->facts.type == VK_OBJECT_TYPE_DEVICE_MEMORY)
    lap_resource_remove(lap_probe.recorder, object->memory_group, object->facts.bytes);
  lap_text_free(&object->data);
  lap_text_free(&object->name);
  lap_text_free(&object->shader_name);
  free(object);
}

lap_string_id lap_catalog_use_pipeline(lap_vk_object *pipeline, int64_t now_ns) {
  if (!pipeline) return 0;
  const uint32_t epoch = lap_recorder_name_epoch(lap_probe.recorder);
  if (!pipeline->pass_name || pipeline->name_epoch != epoch)
    pipeline->pass_name = name_pipeline(pipeline, false);
  pipeline->name_epoch = epoch;
  if (!pipeline->was_used)
    lap_note_cause(lap_probe.recorder,
                   (lap_cause){LAP_CAUSE_COMPILE, LAP_IN_PASS, name_pipeline(pipeline, true),
                               .start_ns = now_ns},
                   now_ns);
  pipeline->was_used = true;
  return pipeline->pass_name;
}

lap_string_id lap_catalog_shape(const lap_vk_object *image, uint32_t level) {
  if (!image || !image->facts.width) return 0;
  bool is_exact;
  const lap_str format = lap_vk_format_name(image->facts.format, &is_exact);
  level = LAP_MIN(level, 31);
  char text[64];
  snprintf(text, sizeof text, "%u×%u %s", LAP_MAX(image->facts.width >> level, 1),
           LAP_MAX(image->facts.height >> level, 1), is_exact ? format.data : "image");
  return lap_probe_name(lap_str_of(text));
}
