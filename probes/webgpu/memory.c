// Buffers and textures: their records, their sizes, and the end of their lives.
#include "os/clock.h"
#include "webgpu/probe.h"

// The format, or one of the same size for the runs of compressed formats up to each `last`.
static lap_str format_like(uint32_t format) {
  static const struct {
    uint32_t last;
    const char *name;
  } RUNS[] = {{0x2D, "bc1"},        {0x31, "bc2"},        {0x33, "bc4"},       {0x39, "bc5"},
              {0x3D, "etc2-rgb8"},  {0x3F, "etc2-rgba8"}, {0x41, "eac-r11"},   {0x43, "eac-rg11"},
              {0x45, "astc-4x4"},   {0x47, "astc-5x4"},   {0x49, "astc-5x5"},  {0x4B, "astc-6x5"},
              {0x4D, "astc-6x6"},   {0x4F, "astc-8x5"},   {0x51, "astc-8x6"},  {0x53, "astc-8x8"},
              {0x55, "astc-10x5"},  {0x57, "astc-10x6"},  {0x59, "astc-10x8"}, {0x5B, "astc-10x10"},
              {0x5D, "astc-12x10"}, {0x5F, "astc-12x12"}};
  if (format && format <= WG_LAST_DRAWN_FORMAT) return lap_format_name(format);
  for (size_t i = 0; format && i < LAP_COUNT_OF(RUNS); i++)
    if (format <= RUNS[i].last) return lap_str_of(RUNS[i].name);
  return LAP_STR("rgba8");
}

lap_str lap_format_name(uint32_t format) {
  // clang-format off
  static const char *const NAMES[] = {"",
    "r8unorm", "r8snorm", "r8uint", "r8sint", "r16uint", "r16sint", "r16float", "rg8unorm", "rg8snorm",
    "rg8uint", "rg8sint", "r32float", "r32uint", "r32sint", "rg16uint", "rg16sint", "rg16float",
    "rgba8unorm", "rgba8unorm-srgb", "rgba8snorm", "rgba8uint", "rgba8sint", "bgra8unorm",
    "bgra8unorm-srgb", "rgb10a2uint", "rgb10a2unorm", "rg11b10ufloat", "rgb9e5ufloat", "rg32float",
    "rg32uint", "rg32sint", "rgba16uint", "rgba16sint", "rgba16float", "rgba32float", "rgba32uint",
    "rgba32sint", "stencil8", "depth16unorm", "depth24plus", "depth24plus-stencil8", "depth32float",
    "depth32float-stencil8"};
  // clang-format on
  _Static_assert(LAP_COUNT_OF(NAMES) == WG_LAST_DRAWN_FORMAT + 1, "a name for each format");
  return lap_str_of(NAMES[format < LAP_COUNT_OF(NAMES) ? format : 0]);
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
                                     .texel_bytes = texel_bytes,
                                     .format = descriptor->format,
                                     .width = size.width,
                                     .height = size.height,
                                     .samples = descriptor->sample_count},
               LAP_CAUSE_ALLOCATION, start_ns);
  return handle;
}

void lap_hook_SurfaceGetCurrentTexture(wg_handle surface, wg_surface_texture *result) {
  wgpu.SurfaceGetCurrentTexture(surface, result);
  wg_handle texture = result->texture;
  if (texture)
    add_resource(NULL, texture, LAP_STR(""),
                 (lap_probed_resource){.kind = LAP_RESOURCE_CANVAS,
                                       .format = wgpu.TextureGetFormat(texture),
                                       .width = wgpu.TextureGetWidth(texture),
                                       .height = wgpu.TextureGetHeight(texture),
                                       .samples = 1},
                 LAP_CAUSE_ALLOCATION, 0);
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
