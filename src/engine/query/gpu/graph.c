// Compiling, encoding and running a graph.
#include "engine/query/gpu/graph.h"

enum { PARAMETERS_STRIDE = LAP_BINDING_ALIGNMENT };

lap_gpu_graph *lap_gpu_graph_create(lap_gpu *gpu) {
  lap_gpu_graph *graph = calloc(1, sizeof *graph);
  if (graph) graph->gpu = gpu;
  return graph;
}

static void release_bindings(lap_gpu_graph *graph) {
  LAP_EACH (lap_step, step, graph->steps) LAP_GPU_RELEASE(graph->gpu, BindGroup, step->bindings);
  graph->is_compiled = false;
}

void lap_gpu_graph_reset(lap_gpu_graph *graph) {
  release_bindings(graph);
  graph->steps.count = graph->tables.count = 0;
  graph->totals_bytes = graph->choice_bytes = graph->sorted_bytes = 0;
  lap_text_clear(&graph->choice);
}

void lap_gpu_graph_destroy(lap_gpu_graph *graph) {
  if (!graph) return;
  release_bindings(graph);
  LAP_GPU_RELEASE(graph->gpu, Buffer, graph->inputs.buffer);
  LAP_GPU_RELEASE(graph->gpu, Buffer, graph->totals.buffer);
  LAP_GPU_RELEASE(graph->gpu, Buffer, graph->choices.buffer);
  LAP_GPU_RELEASE(graph->gpu, Buffer, graph->sorted.buffer);
  LAP_RELEASE(graph->steps);
  LAP_RELEASE(graph->tables);
  lap_text_free(&graph->choice);
  free(graph);
}

// The inputs are the tables, and then each step's parameters.
static uint64_t tables_bytes(const lap_gpu_graph *graph) {
  return lap_round_up(LAP_MAX(graph->tables.count, 1) * sizeof(uint32_t), LAP_BINDING_ALIGNMENT);
}

static bool write_inputs(lap_gpu_graph *graph) {
  lap_gpu *gpu = graph->gpu;
  const uint64_t size = tables_bytes(graph) + (uint64_t)graph->steps.count * PARAMETERS_STRIDE;
  if (!lap_gpu_store_reserve(gpu, &graph->inputs, "gpulap inputs",
                             WG_BUFFER_STORAGE | WG_BUFFER_UNIFORM | WG_BUFFER_COPY_TARGET, size))
    return false;
  char *bytes = calloc(1, size);
  if (!bytes) return !lap_gpu_fail_for_host_memory(gpu);
  if (graph->tables.count)
    memcpy(bytes, graph->tables.items, graph->tables.count * sizeof(uint32_t));
  for (uint64_t i = 0; i < graph->steps.count; i++)
    memcpy(bytes + tables_bytes(graph) + i * PARAMETERS_STRIDE, &graph->steps.items[i].parameters,
           sizeof(lap_kernel_parameters));
  lap_gpu_watch(gpu);
  gpu->wgpu.QueueWriteBuffer(gpu->queue, graph->inputs.buffer, 0, bytes, size);
  free(bytes);
  return lap_gpu_check(gpu);
}

static void bind(const lap_gpu_graph *graph, uint64_t index) {
  const lap_gpu *gpu = graph->gpu;
  lap_step *step = &graph->steps.items[index];
  const lap_window tables = {graph->inputs.buffer, 0, tables_bytes(graph)},
                   choices = {graph->choices.buffer, 0,
                              LAP_MAX(graph->choice_bytes, LAP_QUAD_BYTES)};
  lap_window windows[LAP_BIND_COUNT] = {
      [LAP_BIND_PARAMETERS] = {graph->inputs.buffer, tables.size_bytes + index * PARAMETERS_STRIDE,
                               PARAMETERS_STRIDE},
      [LAP_BIND_DIRECTORY] = step->directory,
      [LAP_BIND_TOTALS] = {graph->totals.buffer, 0, graph->totals_bytes},
      [LAP_BIND_WRITTEN] = step->output.buffer ? step->output : choices,
      [LAP_BIND_SORTED] = {graph->sorted.buffer, 0, LAP_MAX(graph->sorted_bytes, LAP_QUAD_BYTES)}};
  memcpy(&windows[LAP_BIND_COLUMNS], step->columns, sizeof step->columns);
  wg_group_entry entries[LAP_BIND_COUNT];
  for (uint32_t i = 0; i < LAP_BIND_COUNT; i++) {
    const lap_window window = windows[i].buffer ? windows[i] : tables; // also for what is not read
    entries[i] = (wg_group_entry){.binding = i,
                                  .buffer = window.buffer,
                                  .offset = window.offset_bytes,
                                  .size = window.size_bytes};
  }
  step->bindings = gpu->wgpu.DeviceCreateBindGroup(
      gpu->device, &(wg_group_descriptor){.layout = gpu->kernels.group_layout,
                                          .count = LAP_BIND_COUNT,
                                          .entries = entries});
}

uint32_t lap_gpu_graph_compile(lap_gpu_graph *graph) {
  lap_gpu *gpu = graph->gpu;
  if (!lap_gpu_begin(gpu)) return gpu->failure_flags;
  release_bindings(graph);
  LAP_EACH (lap_step, step, graph->steps)
    if (!(step->pipeline = lap_kernel_pipeline(gpu, step->kernel))) return gpu->failure_flags;
  if (!lap_gpu_store_reserve(gpu, &graph->totals, "gpulap totals",
                             WG_BUFFER_STORAGE | WG_BUFFER_COPY_TARGET, graph->totals_bytes) ||
      !lap_gpu_store_reserve(gpu, &graph->choices, "gpulap selection", WG_BUFFER_STORAGE,
                             graph->choice_bytes) ||
      !lap_gpu_store_reserve(gpu, &graph->sorted, "gpulap sorted rows", WG_BUFFER_STORAGE,
                             graph->sorted_bytes) ||
      !write_inputs(graph))
    return gpu->failure_flags;
  lap_gpu_watch(gpu);
  for (uint32_t i = 0; i < graph->steps.count; i++) bind(graph, i);
  graph->is_compiled = lap_gpu_check(gpu);
  return gpu->failure_flags;
}

// Each operation is a pass, between which the totals are cleared.
uint32_t lap_gpu_graph_encode(lap_gpu_graph *graph, struct WGPUCommandEncoderImpl *encoder) {
  lap_gpu *gpu = graph->gpu;
  if (!lap_gpu_begin(gpu)) return gpu->failure_flags;
  if (!graph->is_compiled || !encoder)
    return lap_gpu_fail(gpu, LAP_STATUS_BAD_REQUEST,
                        "encoding needs a compiled graph and an encoder");
  const lap_wgpu *wgpu = &gpu->wgpu;
  const lap_step *step = graph->steps.items;
  for (uint32_t left = graph->steps.count; left;) {
    wgpu->CommandEncoderClearBuffer(encoder, graph->totals.buffer, 0, step->cleared_bytes);
    wg_handle pass = wgpu->CommandEncoderBeginComputePass(
        encoder, &(wg_compute_pass_descriptor){.head.label = {step->label, SIZE_MAX}});
    do {
      wgpu->ComputePassEncoderSetPipeline(pass, step->pipeline);
      wgpu->ComputePassEncoderSetBindGroup(pass, 0, step->bindings, 0, NULL);
      wgpu->ComputePassEncoderDispatchWorkgroups(pass, step->workgroups[0], step->workgroups[1], 1);
    } while (--left && !(++step)->cleared_bytes);
    wgpu->ComputePassEncoderEnd(pass);
    wgpu->ComputePassEncoderRelease(pass);
  }
  return gpu->failure_flags;
}

uint32_t lap_gpu_run_and_read(lap_gpu *gpu, lap_gpu_graph *graph, struct WGPUBufferImpl *buffer,
                              void *bytes, size_t size_bytes) {
  if (!lap_gpu_begin(gpu)) return gpu->failure_flags;
  if (!buffer || !bytes || !size_bytes || size_bytes % 4 || (graph && graph->gpu != gpu))
    return lap_gpu_fail(
        gpu, LAP_STATUS_BAD_REQUEST,
        "a readback needs a buffer, a multiple of 4 bytes, and a graph of this GPU");
  if (!lap_gpu_store_reserve(gpu, &gpu->readback, "gpulap readback",
                             WG_BUFFER_MAP_READ | WG_BUFFER_COPY_TARGET, size_bytes))
    return gpu->failure_flags;
  lap_mapping *mapping = &gpu->readback_mapping;
  *mapping =
      (lap_mapping){.buffer = gpu->readback.buffer, .size_bytes = size_bytes, .mode = WG_MAP_READ};
  wg_handle encoder = lap_gpu_encoder(gpu);
  if (graph) lap_gpu_graph_encode(graph, encoder);
  gpu->wgpu.CommandEncoderCopyBufferToBuffer(encoder, buffer, 0, mapping->buffer, 0, size_bytes);
  if (!lap_gpu_submit(gpu, encoder, &mapping->submit_index)) return gpu->failure_flags;
  lap_gpu_map_begin(gpu, mapping);
  const void *memory = lap_gpu_map_end(gpu, mapping);
  if (!memory) return gpu->failure_flags;
  memcpy(bytes, memory, size_bytes);
  gpu->wgpu.BufferUnmap(mapping->buffer);
  return 0;
}
