// Holds src/wgpu/abi.h to wgpu-native's own headers. It fails by not compiling.
#include "wgpu/abi.h"

#include <wgpu.h>

#define SAME(a, b) _Static_assert((uint64_t)(a) == (uint64_t)(b), #a);
#define SIZE(ours, theirs) SAME(sizeof(ours), sizeof(theirs))
#define AT(ours, our_member, theirs, their_member)                                                 \
  SAME(offsetof(ours, our_member), offsetof(theirs, their_member))

// clang-format off
SAME(WG_SUCCESS, WGPUStatus_Success) SAME(WG_SUCCESS, WGPUMapAsyncStatus_Success) SAME(WG_SUCCESS, WGPURequestDeviceStatus_Success)
SAME(WG_FEATURE_TIMESTAMP_QUERY, WGPUFeatureName_TimestampQuery) SAME(WG_QUERY_TIMESTAMP, WGPUQueryType_Timestamp)
SAME(WG_ADAPTER_CPU, WGPUAdapterType_CPU) SAME(WG_ALLOW_PROCESS_EVENTS, WGPUCallbackMode_AllowProcessEvents)
SAME(WG_FILTER_VALIDATION, WGPUErrorFilter_Validation) SAME(WG_FILTER_OUT_OF_MEMORY, WGPUErrorFilter_OutOfMemory)
SAME(WG_ERROR_VALIDATION, WGPUErrorType_Validation) SIZE(wg_error_callback, WGPUUncapturedErrorCallbackInfo)
SAME(WG_NO_ERROR, WGPUErrorType_NoError) SAME(WG_SOURCE_WGSL, WGPUSType_ShaderSourceWGSL) SAME(WG_LOAD, WGPULoadOp_Load)
SAME(WG_CLEAR, WGPULoadOp_Clear) SAME(WG_STORE, WGPUStoreOp_Store) SAME(WG_DISCARD, WGPUStoreOp_Discard) SAME(WG_MAX_DRAW_COUNT, WGPUSType_RenderPassMaxDrawCount)
SAME(WG_LAST_DRAWN_FORMAT, WGPUTextureFormat_Depth32FloatStencil8) AT(wg_view_descriptor, level, WGPUTextureViewDescriptor, baseMipLevel) SIZE(double[4], WGPUColor)
SAME(WG_PRESENT_IMMEDIATE, WGPUPresentMode_Immediate) SAME(WG_PRESENT_MAILBOX, WGPUPresentMode_Mailbox)
SAME(WG_BINDING_STORAGE, WGPUBufferBindingType_Storage) SAME(WG_STORAGE_TEXTURE_UNUSED, WGPUStorageTextureAccess_BindingNotUsed)
SAME(WG_STORAGE_TEXTURE_READ, WGPUStorageTextureAccess_ReadOnly) SAME(WG_STORAGE_TEXTURE_READ_WRITE, WGPUStorageTextureAccess_ReadWrite)
SIZE(wg_callback, WGPUBufferMapCallbackInfo) AT(wg_callback, on_map, WGPUBufferMapCallbackInfo, callback)
SIZE(wg_device_descriptor, WGPUDeviceDescriptor) AT(wg_device_descriptor, features, WGPUDeviceDescriptor, requiredFeatures)
SIZE(wg_adapter_info, WGPUAdapterInfo) AT(wg_adapter_info, type, WGPUAdapterInfo, adapterType)
SIZE(wg_features, WGPUSupportedFeatures) SIZE(wg_buffer_descriptor, WGPUBufferDescriptor)
SIZE(wg_query_set_descriptor, WGPUQuerySetDescriptor) SIZE(wg_wgsl_source, WGPUShaderSourceWGSL)
AT(wg_texture_descriptor, usage, WGPUTextureDescriptor, usage) AT(wg_stage, entry_point, WGPUFragmentState, entryPoint)
AT(wg_compute_pipeline_descriptor, compute.entry_point, WGPUComputePipelineDescriptor, compute.entryPoint)
AT(wg_texture_descriptor, size, WGPUTextureDescriptor, size) AT(wg_texture_descriptor, sample_count, WGPUTextureDescriptor, sampleCount)
AT(wg_render_pipeline_descriptor, topology, WGPURenderPipelineDescriptor, primitive.topology) SIZE(wg_extent, WGPUExtent3D)
SAME(WG_TEXTURE_3D, WGPUTextureDimension_3D) SAME(WG_NO_QUERY, WGPU_QUERY_SET_INDEX_UNDEFINED) SAME(0x5F, WGPUTextureFormat_ASTC12x12UnormSrgb)
SAME(WG_TRIANGLE_LIST, WGPUPrimitiveTopology_TriangleList) SAME(WG_TRIANGLE_STRIP, WGPUPrimitiveTopology_TriangleStrip)
AT(wg_render_pipeline_descriptor, fragment, WGPURenderPipelineDescriptor, fragment)
SIZE(wg_layout_entry, WGPUBindGroupLayoutEntry) AT(wg_layout_entry, buffer_type, WGPUBindGroupLayoutEntry, buffer.type)
AT(wg_layout_entry, texture_access, WGPUBindGroupLayoutEntry, storageTexture.access)
SIZE(wg_layout_descriptor, WGPUBindGroupLayoutDescriptor) SIZE(wg_group_descriptor, WGPUBindGroupDescriptor)
SIZE(wg_group_entry, WGPUBindGroupEntry) AT(wg_group_entry, view, WGPUBindGroupEntry, textureView)
SIZE(wg_timestamp_writes, WGPUComputePassTimestampWrites) SIZE(wg_timestamp_writes, WGPURenderPassTimestampWrites)
SIZE(wg_compute_pass_descriptor, WGPUComputePassDescriptor) SIZE(wg_render_pass_descriptor, WGPURenderPassDescriptor)
SIZE(wg_colour_attachment, WGPURenderPassColorAttachment) AT(wg_colour_attachment, load, WGPURenderPassColorAttachment, loadOp)
SIZE(wg_depth_attachment, WGPURenderPassDepthStencilAttachment) AT(wg_buffer_copy, buffer, WGPUTexelCopyBufferInfo, buffer)
AT(wg_texture_copy, texture, WGPUTexelCopyTextureInfo, texture) SIZE(wg_surface_texture, WGPUSurfaceTexture)
SIZE(wg_surface_configuration, WGPUSurfaceConfiguration) AT(wg_surface_configuration, width, WGPUSurfaceConfiguration, width) AT(wg_surface_configuration, present_mode, WGPUSurfaceConfiguration, presentMode)
SIZE(wg_surface_capabilities, WGPUSurfaceCapabilities) AT(wg_surface_capabilities, present_modes, WGPUSurfaceCapabilities, presentModes)
SAME(WG_ADAPTER_DISCRETE, WGPUAdapterType_DiscreteGPU) SAME(WG_HIGH_PERFORMANCE, WGPUPowerPreference_HighPerformance)
SAME(WG_INSTANCE_EXTRAS, WGPUSType_InstanceExtras) SAME(WG_ERROR_OUT_OF_MEMORY, WGPUErrorType_OutOfMemory)
SAME(WG_BINDING_UNIFORM, WGPUBufferBindingType_Uniform) SAME(WG_BINDING_READ_ONLY, WGPUBufferBindingType_ReadOnlyStorage)
SIZE(wg_instance_extras, WGPUInstanceExtras) AT(wg_instance_extras, flags, WGPUInstanceExtras, flags)
SIZE(wg_instance_descriptor, WGPUInstanceDescriptor) SIZE(wg_adapter_options, WGPURequestAdapterOptions)
AT(wg_adapter_options, power, WGPURequestAdapterOptions, powerPreference) SIZE(wg_limits, WGPULimits)
AT(wg_limits, storage_binding_bytes, WGPULimits, maxStorageBufferBindingSize) AT(wg_limits, buffer_bytes, WGPULimits, maxBufferSize)
AT(wg_limits, workgroup_bytes, WGPULimits, maxComputeWorkgroupStorageSize) AT(wg_limits, workgroup_sizes, WGPULimits, maxComputeWorkgroupSizeX)
AT(wg_device_descriptor, lost, WGPUDeviceDescriptor, deviceLostCallbackInfo)
AT(wg_device_descriptor, uncaptured.on_error, WGPUDeviceDescriptor, uncapturedErrorCallbackInfo.callback)
SIZE(wg_compute_pipeline_descriptor, WGPUComputePipelineDescriptor) SIZE(wg_pipeline_layout_descriptor, WGPUPipelineLayoutDescriptor)
    // clang-format on

    // The headers give flags as variables.
    int main(void) {
  return !(WG_MAP_READ == WGPUMapMode_Read && WG_BUFFER_MAP_READ == WGPUBufferUsage_MapRead &&
           WG_BUFFER_COPY_SOURCE == WGPUBufferUsage_CopySrc &&
           WG_BUFFER_COPY_TARGET == WGPUBufferUsage_CopyDst &&
           WG_BUFFER_STORAGE == WGPUBufferUsage_Storage &&
           WG_BUFFER_QUERY_RESOLVE == WGPUBufferUsage_QueryResolve &&
           WG_TEXTURE_STORAGE == WGPUTextureUsage_StorageBinding &&
           WG_BACKEND_PRIMARY == WGPUInstanceBackend_Primary &&
           WG_INSTANCE_DISCARD_LABELS == WGPUInstanceFlag_DiscardHalLabels &&
           WG_MAP_WRITE == WGPUMapMode_Write && WG_BUFFER_MAP_WRITE == WGPUBufferUsage_MapWrite &&
           WG_BUFFER_UNIFORM == WGPUBufferUsage_Uniform &&
           WG_STAGE_COMPUTE == WGPUShaderStage_Compute &&
           wgpuGetVersion() >> 24 == WG_MAJOR_VERSION);
}
