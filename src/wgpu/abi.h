// The part of wgpu-native 27's binary interface that the probe and the GPU back end use, so that
// they build without that library. tests/native/programs/abi_check.c checks these types against the
// real headers.
#ifndef LAP_WGPU_ABI_H
#define LAP_WGPU_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { WG_MAJOR_VERSION = 27 };

enum {
  WG_SUCCESS = 1,
  WG_FEATURE_TIMESTAMP_QUERY = 3,
  WG_QUERY_TIMESTAMP = 2,
  WG_ADAPTER_CPU = 3,
  WG_ALLOW_PROCESS_EVENTS = 2,
  WG_ERROR_VALIDATION = 2,
  WG_FILTER_VALIDATION = 1,
  WG_FILTER_OUT_OF_MEMORY = 2,
  WG_NO_ERROR = 1,
  WG_PRESENT_IMMEDIATE = 3,
  WG_PRESENT_MAILBOX = 4,
  WG_SOURCE_WGSL = 2,
  WG_MAP_READ = 1,
  WG_BUFFER_MAP_READ = 1,
  WG_BUFFER_COPY_SOURCE = 4,
  WG_BUFFER_COPY_TARGET = 8,
  WG_BUFFER_STORAGE = 0x80,
  WG_BUFFER_QUERY_RESOLVE = 0x200,
  WG_TEXTURE_STORAGE = 8,
  WG_LOAD = 1,
  WG_CLEAR = 2,
  WG_STORE = 1,
  WG_DISCARD = 2,
  WG_MAX_DRAW_COUNT = 3,
  WG_LAST_DRAWN_FORMAT = 0x2B,
  WG_BINDING_STORAGE = 3,
  WG_STORAGE_TEXTURE_UNUSED = 0,
  WG_STORAGE_TEXTURE_READ = 3,
  WG_STORAGE_TEXTURE_READ_WRITE = 4,
  WG_ADAPTER_DISCRETE = 1,
  WG_HIGH_PERFORMANCE = 2,
  WG_INSTANCE_EXTRAS = 0x30006,
  WG_BACKEND_PRIMARY = 0x2D,
  WG_INSTANCE_DISCARD_LABELS = 4,
  WG_ERROR_OUT_OF_MEMORY = 3,
  WG_MAP_WRITE = 2,
  WG_BUFFER_MAP_WRITE = 2,
  WG_BUFFER_UNIFORM = 0x40,
  WG_BINDING_UNIFORM = 2,
  WG_BINDING_READ_ONLY = 4,
  WG_STAGE_COMPUTE = 4,
};

typedef void *wg_handle;

// A size of SIZE_MAX means NUL-terminated.
typedef struct {
  const char *data;
  size_t size;
} wg_text;

typedef struct wg_chain {
  const struct wg_chain *next;
  uint32_t type;
} wg_chain;

// How every descriptor starts.
typedef struct {
  const wg_chain *chain;
  wg_text label;
} wg_head;

typedef struct {
  const wg_chain *chain;
  uint32_t mode;
  union {
    void (*on_device)(uint32_t status, wg_handle device, wg_text message, void *first,
                      void *second);
    void (*on_lost)(const wg_handle *device, uint32_t reason, wg_text message, void *first,
                    void *second);
    void (*on_map)(uint32_t status, wg_text message, void *first, void *second);
    void (*on_done)(uint32_t status, void *first, void *second);
    void (*on_scope)(uint32_t status, uint32_t error, wg_text message, void *first, void *second);
  };
  void *first;
  void *second;
} wg_callback;
typedef struct {
  const wg_chain *chain;
  void (*on_error)(const wg_handle *device, uint32_t type, wg_text message, void *first,
                   void *second);
  void *first;
  void *second;
} wg_error_callback;

typedef struct {
  wg_chain chain;
  uint64_t backends, flags;
  const void *rest[7];
} wg_instance_extras;
typedef struct {
  const wg_chain *chain;
  const void *rest[3];
} wg_instance_descriptor;
typedef struct {
  const wg_chain *chain;
  uint32_t feature_level, power;
  const void *rest[2];
} wg_adapter_options;
typedef struct {
  wg_chain *chain;
  uint32_t counts[14];
  uint64_t uniform_binding_bytes, storage_binding_bytes;
  uint32_t alignments[2], vertex_buffers;
  uint64_t buffer_bytes;
  uint32_t drawing[5];
  uint32_t workgroup_bytes, workgroup_threads, workgroup_sizes[3], workgroups;
} wg_limits;
typedef struct {
  wg_head head;
  size_t feature_count;
  const uint32_t *features;
  const wg_limits *limits;
  wg_head queue;
  wg_callback lost;
  wg_error_callback uncaptured;
} wg_device_descriptor;
typedef struct {
  const wg_chain *chain;
  wg_text vendor, architecture, device, description;
  uint32_t backend, type, vendor_id, device_id;
} wg_adapter_info;
typedef struct {
  size_t count;
  uint32_t *features;
} wg_features;

typedef struct {
  wg_head head;
  uint64_t usage;
  uint64_t size;
  uint32_t is_mapped;
} wg_buffer_descriptor;
enum { WG_TEXTURE_3D = 3, WG_TRIANGLE_LIST = 4, WG_TRIANGLE_STRIP = 5 };
#define WG_NO_QUERY UINT32_MAX
typedef struct {
  uint32_t width, height, depth;
} wg_extent;
// Some of the next few end where the probe stops reading.
typedef struct {
  wg_head head;
  uint64_t usage;
  uint32_t dimension;
  wg_extent size;
  uint32_t format, level_count, sample_count;
} wg_texture_descriptor;

typedef struct {
  wg_head head;
  uint32_t format, dimension, level;
} wg_view_descriptor;
typedef struct {
  wg_head head;
  uint32_t type;
  uint32_t count;
} wg_query_set_descriptor;
typedef struct {
  wg_chain chain;
  wg_text code;
} wg_wgsl_source;
typedef struct {
  const wg_chain *chain;
  wg_handle module;
  wg_text entry_point;
} wg_stage;
typedef struct {
  wg_head head;
  wg_handle layout;
  wg_stage compute;
  const void *constants[2];
} wg_compute_pipeline_descriptor;
typedef struct {
  wg_head head;
  wg_handle layout;
  wg_stage vertex;
  const void *before[5];
  uint32_t topology; // 0 stands for a list of triangles
  const void *after[6];
  const wg_stage *fragment;
} wg_render_pipeline_descriptor;

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding)
  const wg_chain *chain;
  uint32_t binding;
  uint64_t visibility;
  const void *buffer_chain;
  uint32_t buffer_type;
  const void *between[7];
  uint32_t texture_access;
  uint32_t rest[2];
} wg_layout_entry;
typedef struct {
  wg_head head;
  size_t count;
  const wg_layout_entry *entries;
} wg_layout_descriptor;
typedef struct {
  wg_head head;
  size_t count;
  const wg_handle *layouts;
} wg_pipeline_layout_descriptor;
typedef struct {
  const wg_chain *chain;
  uint32_t binding;
  wg_handle buffer;
  uint64_t offset, size;
  wg_handle sampler, view;
} wg_group_entry;
typedef struct {
  wg_head head;
  wg_handle layout;
  size_t count;
  const wg_group_entry *entries;
} wg_group_descriptor;

typedef struct {
  wg_handle set;
  uint32_t begin_index, end_index;
} wg_timestamp_writes;
typedef struct {
  wg_head head;
  const wg_timestamp_writes *writes;
} wg_compute_pass_descriptor;
typedef struct {
  const wg_chain *chain;
  wg_handle view;
  uint32_t slice;
  wg_handle resolve_view;
  uint32_t load, store;
  double clear[4];
} wg_colour_attachment;
typedef struct {
  wg_handle view;
  uint32_t depth_load, depth_store;
  float depth_clear;
  uint32_t depth_is_read_only, stencil_load, stencil_store, stencil_clear, stencil_is_read_only;
} wg_depth_attachment;
typedef struct {
  wg_head head;
  size_t colour_count;
  const wg_colour_attachment *colours;
  const wg_depth_attachment *depth;
  wg_handle occlusion_set;
  const wg_timestamp_writes *writes;
} wg_render_pass_descriptor;

typedef struct {
  uint64_t layout[2];
  wg_handle buffer;
} wg_buffer_copy;
typedef struct {
  wg_handle texture;
} wg_texture_copy;

typedef struct {
  const wg_chain *chain;
  wg_handle device;
  uint64_t format_and_usage[2];
  uint32_t width, height;
  const void *view_formats[2];
  uint32_t alpha_mode, present_mode;
} wg_surface_configuration;
typedef struct {
  const wg_chain *chain;
  const void *between[3];
  size_t present_mode_count;
  const uint32_t *present_modes;
  const void *rest[2];
} wg_surface_capabilities;
typedef struct {
  const wg_chain *chain;
  wg_handle texture;
  uint32_t status;
} wg_surface_texture;

// Lists of X(name without "wgpu", result, parameters...). A future is a uint64_t.
// clang-format off
#define WG_COUNTING(X, type) X(type##AddRef, void, wg_handle) X(type##Release, void, wg_handle)

// Passes and bundles have these in common.
#define WG_DRAWING(X, type) \
  X(type##SetPipeline, void, wg_handle, wg_handle) \
  X(type##SetBindGroup, void, wg_handle, uint32_t, wg_handle, size_t, const uint32_t *) \
  X(type##SetVertexBuffer, void, wg_handle, uint32_t, wg_handle, uint64_t, uint64_t) \
  X(type##SetIndexBuffer, void, wg_handle, wg_handle, uint32_t, uint64_t, uint64_t) \
  X(type##Draw, void, wg_handle, uint32_t, uint32_t, uint32_t, uint32_t) \
  X(type##DrawIndexed, void, wg_handle, uint32_t, uint32_t, uint32_t, int32_t, uint32_t) \
  X(type##DrawIndirect, void, wg_handle, wg_handle, uint64_t) \
  X(type##DrawIndexedIndirect, void, wg_handle, wg_handle, uint64_t)

#define WG_INTERCEPTED(X) \
  WG_COUNTING(X, BindGroup) WG_COUNTING(X, BindGroupLayout) WG_COUNTING(X, Buffer) \
  WG_COUNTING(X, CommandBuffer) WG_COUNTING(X, CommandEncoder) WG_COUNTING(X, ComputePassEncoder) \
  WG_COUNTING(X, ComputePipeline) WG_COUNTING(X, Device) WG_COUNTING(X, QuerySet) WG_COUNTING(X, Queue) \
  WG_COUNTING(X, RenderBundle) WG_COUNTING(X, RenderBundleEncoder) WG_COUNTING(X, RenderPassEncoder) \
  WG_COUNTING(X, RenderPipeline) WG_COUNTING(X, ShaderModule) WG_COUNTING(X, Texture) \
  WG_COUNTING(X, TextureView) \
  WG_DRAWING(X, RenderPassEncoder) WG_DRAWING(X, RenderBundleEncoder) \
  X(AdapterRequestDevice, uint64_t, wg_handle, const wg_device_descriptor *, wg_callback) \
  X(DevicePopErrorScope, uint64_t, wg_handle, wg_callback) \
  X(BufferMapAsync, uint64_t, wg_handle, uint64_t, size_t, size_t, wg_callback) \
  X(CommandEncoderBeginComputePass, wg_handle, wg_handle, const wg_compute_pass_descriptor *) \
  X(CommandEncoderBeginRenderPass, wg_handle, wg_handle, const wg_render_pass_descriptor *) \
  X(CommandEncoderClearBuffer, void, wg_handle, wg_handle, uint64_t, uint64_t) \
  X(CommandEncoderCopyBufferToBuffer, void, wg_handle, wg_handle, uint64_t, wg_handle, uint64_t, uint64_t) \
  X(CommandEncoderCopyBufferToTexture, void, wg_handle, const wg_buffer_copy *, const wg_texture_copy *, const void *) \
  X(CommandEncoderCopyTextureToBuffer, void, wg_handle, const wg_texture_copy *, const wg_buffer_copy *, const void *) \
  X(CommandEncoderCopyTextureToTexture, void, wg_handle, const wg_texture_copy *, const wg_texture_copy *, const void *) \
  X(CommandEncoderFinish, wg_handle, wg_handle, const wg_head *) \
  X(CommandEncoderPopDebugGroup, void, wg_handle) \
  X(CommandEncoderPushDebugGroup, void, wg_handle, wg_text) \
  X(CommandEncoderResolveQuerySet, void, wg_handle, wg_handle, uint32_t, uint32_t, wg_handle, uint64_t) \
  X(ComputePassEncoderBeginPipelineStatisticsQuery, void, wg_handle, wg_handle, uint32_t) \
  X(ComputePassEncoderDispatchWorkgroups, void, wg_handle, uint32_t, uint32_t, uint32_t) \
  X(ComputePassEncoderDispatchWorkgroupsIndirect, void, wg_handle, wg_handle, uint64_t) \
  X(ComputePassEncoderEnd, void, wg_handle) \
  X(ComputePassEncoderEndPipelineStatisticsQuery, void, wg_handle) \
  X(ComputePassEncoderInsertDebugMarker, void, wg_handle, wg_text) \
  X(ComputePassEncoderPopDebugGroup, void, wg_handle) \
  X(ComputePassEncoderPushDebugGroup, void, wg_handle, wg_text) \
  X(ComputePassEncoderSetBindGroup, void, wg_handle, uint32_t, wg_handle, size_t, const uint32_t *) \
  X(ComputePassEncoderSetPipeline, void, wg_handle, wg_handle) \
  X(ComputePassEncoderSetPushConstants, void, wg_handle, uint32_t, uint32_t, const void *) \
  X(ComputePassEncoderWriteTimestamp, void, wg_handle, wg_handle, uint32_t) \
  X(DeviceCreateBindGroup, wg_handle, wg_handle, const wg_group_descriptor *) \
  X(DeviceCreateBindGroupLayout, wg_handle, wg_handle, const wg_layout_descriptor *) \
  X(DeviceCreateBuffer, wg_handle, wg_handle, const wg_buffer_descriptor *) \
  X(DeviceCreateCommandEncoder, wg_handle, wg_handle, const wg_head *) \
  X(DeviceCreateComputePipeline, wg_handle, wg_handle, const wg_compute_pipeline_descriptor *) \
  X(DeviceCreateQuerySet, wg_handle, wg_handle, const wg_query_set_descriptor *) \
  X(DeviceCreateRenderBundleEncoder, wg_handle, wg_handle, const wg_head *) \
  X(DeviceCreateRenderPipeline, wg_handle, wg_handle, const wg_render_pipeline_descriptor *) \
  X(DeviceCreateShaderModule, wg_handle, wg_handle, const wg_head *) \
  X(DeviceCreateTexture, wg_handle, wg_handle, const wg_texture_descriptor *) \
  X(BufferDestroy, void, wg_handle) \
  X(TextureDestroy, void, wg_handle) \
  X(DeviceDestroy, void, wg_handle) \
  X(DeviceGetFeatures, void, wg_handle, wg_features *) \
  X(DeviceGetQueue, wg_handle, wg_handle) \
  X(DeviceHasFeature, uint32_t, wg_handle, uint32_t) \
  X(DevicePoll, uint32_t, wg_handle, uint32_t, const uint64_t *) \
  X(QuerySetDestroy, void, wg_handle) \
  X(QueueOnSubmittedWorkDone, uint64_t, wg_handle, wg_callback) \
  X(QueueSubmit, void, wg_handle, size_t, const wg_handle *) \
  X(QueueSubmitForIndex, uint64_t, wg_handle, size_t, const wg_handle *) \
  X(QueueWriteBuffer, void, wg_handle, wg_handle, uint64_t, const void *, size_t) \
  X(QueueWriteTexture, void, wg_handle, const wg_texture_copy *, const void *, size_t, const void *, const void *) \
  X(RenderBundleEncoderFinish, wg_handle, wg_handle, const wg_head *) \
  X(RenderPassEncoderBeginOcclusionQuery, void, wg_handle, uint32_t) \
  X(RenderPassEncoderBeginPipelineStatisticsQuery, void, wg_handle, wg_handle, uint32_t) \
  X(RenderPassEncoderEnd, void, wg_handle) \
  X(RenderPassEncoderEndOcclusionQuery, void, wg_handle) \
  X(RenderPassEncoderEndPipelineStatisticsQuery, void, wg_handle) \
  X(RenderPassEncoderInsertDebugMarker, void, wg_handle, wg_text) \
  X(RenderPassEncoderSetBlendConstant, void, wg_handle, const double *) \
  X(RenderPassEncoderSetPushConstants, void, wg_handle, uint64_t, uint32_t, uint32_t, const void *) \
  X(RenderPassEncoderSetScissorRect, void, wg_handle, uint32_t, uint32_t, uint32_t, uint32_t) \
  X(RenderPassEncoderSetStencilReference, void, wg_handle, uint32_t) \
  X(RenderPassEncoderSetViewport, void, wg_handle, float, float, float, float, float, float) \
  X(RenderPassEncoderWriteTimestamp, void, wg_handle, wg_handle, uint32_t) \
  X(RenderPassEncoderExecuteBundles, void, wg_handle, size_t, const wg_handle *) \
  X(RenderPassEncoderMultiDrawIndexedIndirect, void, wg_handle, wg_handle, uint64_t, uint32_t) \
  X(RenderPassEncoderMultiDrawIndexedIndirectCount, void, wg_handle, wg_handle, uint64_t, wg_handle, uint64_t, uint32_t) \
  X(RenderPassEncoderMultiDrawIndirect, void, wg_handle, wg_handle, uint64_t, uint32_t) \
  X(RenderPassEncoderMultiDrawIndirectCount, void, wg_handle, wg_handle, uint64_t, wg_handle, uint64_t, uint32_t) \
  X(RenderPassEncoderPopDebugGroup, void, wg_handle) \
  X(RenderPassEncoderPushDebugGroup, void, wg_handle, wg_text) \
  X(SurfaceConfigure, void, wg_handle, const wg_surface_configuration *) \
  X(SurfaceGetCurrentTexture, void, wg_handle, wg_surface_texture *) \
  X(SurfacePresent, uint32_t, wg_handle) \
  X(TextureCreateView, wg_handle, wg_handle, const wg_view_descriptor *)

#define WG_ONLY_CALLED(X) \
  WG_COUNTING(X, Adapter) \
  X(AdapterGetInfo, uint32_t, wg_handle, wg_adapter_info *) \
  X(AdapterHasFeature, uint32_t, wg_handle, uint32_t) \
  X(AdapterInfoFreeMembers, void, wg_adapter_info) \
  X(BufferGetConstMappedRange, const void *, wg_handle, size_t, size_t) \
  X(BufferUnmap, void, wg_handle) \
  X(DevicePushErrorScope, void, wg_handle, uint32_t) \
  X(GetVersion, uint32_t, void) \
  X(QueueGetTimestampPeriod, float, wg_handle) \
  X(TextureGetFormat, uint32_t, wg_handle) \
  X(TextureGetHeight, uint32_t, wg_handle) \
  X(TextureGetWidth, uint32_t, wg_handle) \
  X(SurfaceCapabilitiesFreeMembers, void, wg_surface_capabilities) \
  X(SurfaceGetCapabilities, uint32_t, wg_handle, wg_handle, wg_surface_capabilities *)

// What only the GPU back end calls.
#define WG_FOR_AGGREGATION(X) \
  X(AdapterGetLimits, uint32_t, wg_handle, wg_limits *) \
  X(BufferGetMappedRange, void *, wg_handle, size_t, size_t) \
  X(BufferGetSize, uint64_t, wg_handle) \
  X(BufferGetUsage, uint64_t, wg_handle) \
  X(CreateInstance, wg_handle, const wg_instance_descriptor *) \
  X(DeviceCreatePipelineLayout, wg_handle, wg_handle, const wg_pipeline_layout_descriptor *) \
  X(DeviceGetLimits, uint32_t, wg_handle, wg_limits *) \
  X(InstanceRelease, void, wg_handle) \
  X(InstanceRequestAdapter, uint64_t, wg_handle, const wg_adapter_options *, wg_callback) \
  X(PipelineLayoutRelease, void, wg_handle)
// clang-format on

// Whether some releases of this major version lack the function, as 27.0.2 lacks this one.
static inline bool wg_is_optional(const char *name) {
  return strcmp(name, "wgpuQueueGetTimestampPeriod") == 0;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments form a declaration
#define WG_MEMBER(name, result, ...) result (*name)(__VA_ARGS__);
typedef struct {
  WG_INTERCEPTED(WG_MEMBER)
  WG_ONLY_CALLED(WG_MEMBER)
} wg_functions;

#endif
