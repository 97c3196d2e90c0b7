// Buffers and textures: their records, their sizes, and the end of their lives.
#include "os/clock.h"
#include "webgpu/probe.h"

// A format of the same size, for the runs of WGPUTextureFormat up to each `last`.
static lap_str format_like(uint32_t format) {
  static const struct {
    uint32_t last;
    const char *name;
  } RUNS[] = {{0x04, "r8"},        {0x0B, "rg8"},          {0x1C, "rgba8"},
              {0x22, "rgba16"},    {0x25, "rgba32"},       {0x26, "stencil8"},
              {0x27, "depth16"},   {0x2A, "depth32float"}, {0x2B, "depth32float-stencil8"},
              {0x2D, "bc1"},       {0x31, "bc2"},          {0x33, "bc4"},
              {0x39, "bc5"},       {0x3D, "etc2-rgb8"},    {0x3F, "etc2-rgba8"},
              {0x41, "eac-r11"},   {0x43, "eac-rg11"},     {0x45, "astc-4x4"},
              {0x47, "astc-5x4"},  {0x49, "astc-5x5"},     {0x4B, "astc-6x5"},
              {0x4D, "astc-6x6"},  {0x4F, "astc-8x5"},     {0x51, "astc-8x6"},
              {0x53, "astc-8x8"},  {0x55, "astc-10x5"},    {0x57, "astc-10x6"},
              {0x59, "astc-10x8"}, {0x5B, "astc-10x10"},   {0x5D, "astc-12x10"},
              {0x5F, "astc-12x12"}};
  for (size_t i = 0; i < LAP_COUNT_OF(RUNS); i++)
    if (format <= RUNS[i].last) return lap_str_of(RUNS[i].name);
  return LAP_STR("rgba8");
}

// `facts` has the kind and the sizes.
static void add_resource(wg_handle device, wg_handle handle, lap_str label,
                         lap_probed_resource facts, lap_cause_kind cause, int64_t start_ns) {
  lap_probe_lock();
  lap_probed_resource *resource = LAP_OBJECT_NEW(lap_probed_resource, handle, LAP_OBJECT_RESOURCE);
  if (resource) {
    facts.object = resource->object;
    facts.device = lap_object_find(device, LAP_OBJECT_DEVICE);
    facts.is_counted = lap_probe.recorder && facts.kind != LAP_RESOURCE_CANVAS;
    *resource = facts;
    if (label.size) lap_text_set(&resource->label, label);
  }
  if (resource && resource->is_counted) {
    resource->memory_group = lap_resource_add(lap_probe.recorder, label,
                                              facts.kind == LAP_RESOURCE_TEXTURE, facts.bytes);
    if (cause == LAP_CAUSE_UPLOAD)
      lap_count(lap_probe.recorder, LAP_COUNT_UPLOAD_BYTES, facts.bytes);
    if (lap_probe.segment && facts.bytes >= LAP_LEAST_TIMED_BYTES)
      lap_probe_note_call(cause, lap_probe_resource_name(resource), facts.bytes, start_ns,
                          lap_monotonic_ns());
  }
  lap_probe_unlock();
}

wg_handle lap_hook_DeviceCreateBuffer(wg_handle device, const wg_buffer_descriptor *descriptor) {
  const int64_t start_ns = lap_monotonic_ns();
  wg_handle handle = wgpu.DeviceCreateBuffer(device, descriptor);
  add_resource(device, handle, lap_str_of_wg(descriptor->head.label),
               (lap_probed_resource){.kind = LAP_RESOURCE_BUFFER,
                                     .is_storage = descriptor->usage & WG_BUFFER_STORAGE,
                                     .bytes = (double)descriptor->size},
               descriptor->is_mapped ? LAP_CAUSE_UPLOAD : LAP_CAUSE_ALLOCATION, start_ns);
  return handle;
}

wg_handle lap_hook_DeviceCreateTexture(wg_handle device, const wg_texture_descriptor *descriptor) {
  const int64_t start_ns = lap_monotonic_ns();
  wg_handle handle = wgpu.DeviceCreateTexture(device, descriptor);
  const wg_extent size = descriptor->size;
  const bool is_3d = descriptor->dimension == WG_TEXTURE_3D;
  const double texel_bytes = lap_texel_bytes(format_like(descriptor->format));
  const double texels =
      lap_texel_count(size.width, size.height, is_3d ? size.depth : 1, descriptor->level_count) *
      (is_3d ? 1 : size.depth) * descriptor->sample_count;
  add_resource(device, handle, lap_str_of_wg(descriptor->head.label),
               (lap_probed_resource){.kind = LAP_RESOURCE_TEXTURE,
                                     .is_storage = descriptor->usage & WG_TEXTURE_STORAGE,
                                     .bytes = __builtin_ceil(texels * texel_bytes),
                                     .texel_bytes = texel_bytes},
               LAP_CAUSE_ALLOCATION, start_ns);
  return handle;
}

void lap_hook_SurfaceGetCurrentTexture(wg_handle surface, wg_surface_texture *result) {
  wgpu.SurfaceGetCurrentTexture(surface, result);
  add_resource(NULL, result->texture, LAP_STR(""),
               (lap_probed_resource){.kind = LAP_RESOURCE_CANVAS}, LAP_CAUSE_ALLOCATION, 0);
}

void lap_resource_end_life(lap_probed_resource *resource) {
  if (!resource || !resource->is_counted) return;
  resource->is_counted = false;
  lap_resource_remove(lap_probe.recorder, resource->memory_group, resource->bytes);
}

static void note_destroy(wg_handle handle) {
  lap_probe_lock();
  lap_resource_end_life(lap_object_find(handle, LAP_OBJECT_RESOURCE));
  lap_probe_unlock();
}

void lap_hook_BufferDestroy(wg_handle handle) {
  note_destroy(handle);
  wgpu.BufferDestroy(handle);
}

void lap_hook_TextureDestroy(wg_handle handle) {
  note_destroy(handle);
  wgpu.TextureDestroy(handle);
}
