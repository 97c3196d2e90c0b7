// A buffer copy command can take a slower engine than a kernel does, so the peer is a kernel.
#include "harness.h"

enum { COPIES = 16, THREADS = 256, QUADS_PER_THREAD = 4 };
static const char CODE[] =
    "@group(0) @binding(0) var<storage, read_write> a: array<vec4u>;"
    "@group(0) @binding(1) var<storage, read_write> b: array<vec4u>;"
    "@compute @workgroup_size(256) fn copy(@builtin(workgroup_id) group: vec3u, "
    "@builtin(local_invocation_index) thread: u32) {"
    "  let i = group.x * 1024u + thread;"
    "  let quads = array(a[i], a[i + 256u], a[i + 512u], a[i + 768u]);"
    "  b[i] = quads[0]; b[i + 256u] = quads[1]; b[i + 512u] = quads[2]; b[i + 768u] = quads[3];"
    "}";

typedef struct {
  lap_gpu *gpu;
  wg_handle pipeline, bindings;
  uint32_t workgroups;
} copying;

static void copy(void *context) {
  const copying *work = context;
  const lap_wgpu *wgpu = &work->gpu->wgpu;
  wg_handle encoder = lap_gpu_encoder(work->gpu),
            pass = wgpu->CommandEncoderBeginComputePass(encoder, NULL);
  wgpu->ComputePassEncoderSetPipeline(pass, work->pipeline);
  wgpu->ComputePassEncoderSetBindGroup(pass, 0, work->bindings, 0, NULL);
  for (int i = 0; i < COPIES; i++)
    wgpu->ComputePassEncoderDispatchWorkgroups(pass, work->workgroups, 1, 1);
  wgpu->ComputePassEncoderEnd(pass);
  wgpu->ComputePassEncoderRelease(pass);
  need(lap_gpu_submit(work->gpu, encoder, &(uint64_t){0}) && lap_gpu_wait(work->gpu),
       lap_gpu_failure(work->gpu));
}

double copy_bandwidth(const bench *on) {
  lap_gpu *gpu = on->gpu;
  const uint64_t workgroup_bytes = THREADS * QUADS_PER_THREAD * 16,
                 workgroups = LAP_MIN(gpu->binding_bytes / workgroup_bytes, UINT16_MAX),
                 size_bytes = workgroups * workgroup_bytes;
  wg_layout_entry kinds[2];
  wg_group_entry buffers[2];
  for (uint32_t i = 0; i < 2; i++) {
    kinds[i] = (wg_layout_entry){
        .binding = i, .visibility = WG_STAGE_COMPUTE, .buffer_type = WG_BINDING_STORAGE};
    buffers[i] = (wg_group_entry){
        .binding = i,
        .buffer = lap_gpu_create_buffer(gpu, "copy", WG_BUFFER_STORAGE, size_bytes),
        .size = size_bytes};
  }
  need(buffers[1].buffer, lap_gpu_failure(gpu));
  const wg_wgsl_source source = {{NULL, WG_SOURCE_WGSL}, {CODE, SIZE_MAX}};
  wg_handle module =
      gpu->wgpu.DeviceCreateShaderModule(gpu->device, &(wg_head){.chain = &source.chain});
  wg_handle group_layout = gpu->wgpu.DeviceCreateBindGroupLayout(
      gpu->device, &(wg_layout_descriptor){.count = 2, .entries = kinds});
  wg_handle layout = gpu->wgpu.DeviceCreatePipelineLayout(
      gpu->device, &(wg_pipeline_layout_descriptor){.count = 1, .layouts = &group_layout});
  copying work = {
      gpu,
      gpu->wgpu.DeviceCreateComputePipeline(
          gpu->device,
          &(wg_compute_pipeline_descriptor){.layout = layout,
                                            .compute = {NULL, module, {"copy", SIZE_MAX}}}),
      gpu->wgpu.DeviceCreateBindGroup(
          gpu->device,
          &(wg_group_descriptor){.layout = group_layout, .count = 2, .entries = buffers}),
      (uint32_t)workgroups};
  const double bytes_per_ns = 2.0 * COPIES * (double)size_bytes / 1e6 / steady_ms(on, copy, &work);
  LAP_GPU_RELEASE(gpu, BindGroup, work.bindings);
  LAP_GPU_RELEASE(gpu, ComputePipeline, work.pipeline);
  LAP_GPU_RELEASE(gpu, PipelineLayout, layout);
  LAP_GPU_RELEASE(gpu, BindGroupLayout, group_layout);
  LAP_GPU_RELEASE(gpu, ShaderModule, module);
  for (int i = 0; i < 2; i++) LAP_GPU_RELEASE(gpu, Buffer, buffers[i].buffer);
  return bytes_per_ns;
}
