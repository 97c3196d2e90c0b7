#include "base/embed.h"
#include "engine/query/gpu/device.h"

LAP_EMBED(wide_wgsl, LAP_SHADER_DIR "/wide.wgsl");
LAP_EMBED(totals_wgsl, LAP_SHADER_DIR "/totals.wgsl");
LAP_EMBED(tiles_wgsl, LAP_SHADER_DIR "/tiles.wgsl");
LAP_EMBED(choose_wgsl, LAP_SHADER_DIR "/choose.wgsl");
LAP_EMBED(group_cells_wgsl, LAP_SHADER_DIR "/group_cells.wgsl");
LAP_EMBED(group_sorting_wgsl, LAP_SHADER_DIR "/group_sorting.wgsl");
LAP_EMBED(groups_wgsl, LAP_SHADER_DIR "/groups.wgsl");
LAP_EMBED(histogram_wgsl, LAP_SHADER_DIR "/histogram.wgsl");
LAP_EMBED(buckets_wgsl, LAP_SHADER_DIR "/buckets.wgsl");
LAP_EMBED(outputs_wgsl, LAP_SHADER_DIR "/outputs.wgsl");

typedef struct {
  lap_str text;
  const char *entry_point;
} source;

static source source_of(lap_kernel_name name) {
  const source sources[] = {
      [LAP_KERNEL_CHOOSE] = {LAP_EMBEDDED(choose_wgsl), "choose"},
      [LAP_KERNEL_GROUPS] = {LAP_EMBEDDED(groups_wgsl), "add_up"},
      [LAP_KERNEL_SORT_ROWS] = {LAP_EMBEDDED(groups_wgsl), "sort_rows"},
      [LAP_KERNEL_ADD_SORTED] = {LAP_EMBEDDED(groups_wgsl), "add_sorted"},
      [LAP_KERNEL_LONG_ROWS] = {LAP_EMBEDDED(groups_wgsl), "refine_long_rows"},
      [LAP_KERNEL_SETTLE_GROUPS] = {LAP_EMBEDDED(groups_wgsl), "settle"},
      [LAP_KERNEL_HISTOGRAM] = {LAP_EMBEDDED(histogram_wgsl), "add_up"},
      [LAP_KERNEL_SETTLE_HISTOGRAM] = {LAP_EMBEDDED(histogram_wgsl), "settle"},
      [LAP_KERNEL_BUCKETS] = {LAP_EMBEDDED(buckets_wgsl), "add_up"},
      [LAP_KERNEL_SETTLE_BUCKETS] = {LAP_EMBEDDED(buckets_wgsl), "settle"},
      [LAP_KERNEL_WRITE_SERIES] = {LAP_EMBEDDED(outputs_wgsl), "write_series"},
      [LAP_KERNEL_WRITE_STATUS] = {LAP_EMBEDDED(outputs_wgsl), "write_status"},
  };
  return sources[name];
}

static bool is_of_groups(lap_kernel kernel) {
  return kernel.name >= LAP_KERNEL_GROUPS && kernel.name <= LAP_KERNEL_SETTLE_GROUPS;
}

static uint32_t planes_of(lap_kernel kernel) {
  if (is_of_groups(kernel))
    return (kernel.has_ends && !kernel.has_bounds ? 5U : 3U) + kernel.has_self;
  return kernel.name == LAP_KERNEL_BUCKETS || kernel.name == LAP_KERNEL_SETTLE_BUCKETS ? 4 : 1;
}

uint32_t lap_kernel_cells(const lap_gpu *gpu, lap_kernel kernel) {
  const uint32_t all = gpu->shared_words / planes_of(kernel);
  switch (kernel.name) {
  case LAP_KERNEL_HISTOGRAM: return LAP_MIN(gpu->shared_words - 2 * LAP_SHORT_CLASSES, 4096);
  case LAP_KERNEL_GROUPS: return kernel.is_direct ? 2 : all;
  case LAP_KERNEL_ADD_SORTED:
  case LAP_KERNEL_BUCKETS: return all;
  case LAP_KERNEL_SORT_ROWS: return LAP_MIN(gpu->threads, all);
  case LAP_KERNEL_SETTLE_BUCKETS: return gpu->threads;
  default: return 2;
  }
}

static const char *quad_type(uint32_t words) {
  return words == 4 ? "vec4u" : words == 2 ? "vec2u" : "array<u32, 1>";
}

static void put_constants(const lap_gpu *gpu, lap_kernel kernel, lap_text *out) {
  const uint32_t cells = lap_kernel_cells(gpu, kernel), time_words = kernel.is_ragged ? 1 : 4,
                 code_words = kernel.is_ragged ? 1 : LAP_MAX(kernel.code_width_bytes, 1);
#define AS_ENTRY(name, value) {#name, value},
  const struct {
    const char *name;
    uint32_t value;
  } numbers[] = {{"THREADS", gpu->threads},
                 {"CELLS", cells},
                 {"PLANES", planes_of(kernel)},
                 {"TIME_WORDS", time_words},
                 {"CODE_WORDS", code_words},
                 {"SORTED_WORDS", lap_kernel_sorted_words(kernel)},
                 {"STATUS_OVERFLOW", LAP_STATUS_OVERFLOW},
                 {"STATUS_IGNORED_KEYS", LAP_STATUS_IGNORED_KEYS},
                 {"STATUS_BAD_ROWS", LAP_STATUS_BAD_ROWS},
                 {"STATUS_CLIPPED", LAP_STATUS_CLIPPED},
                 {"FORMAT_UINT64", LAP_GPU_UINT64},
                 {"FORMAT_FLOAT32", LAP_GPU_FLOAT32},
                 {"FIRST_RECORD", LAP_TOTALS_HEAD_WORDS},
                 {"TEAM", LAP_TEAM_THREADS},
                 LAP_KERNEL_CONSTANTS(AS_ENTRY)};
  const struct {
    const char *name;
    bool value;
  } choices[] = {{"READS_QUADS", !kernel.is_ragged},
                 {"HAS_SELF", kernel.has_self},
                 {"HAS_ENDS", kernel.has_ends},
                 {"HAS_BOUNDS", kernel.has_bounds},
                 {"IS_SORTING", kernel.name == LAP_KERNEL_SORT_ROWS},
                 {"HOLDS_SLOT", kernel.holds_slot},
                 {"IS_DIRECT", kernel.is_direct}};
  for (size_t i = 0; i < LAP_COUNT_OF(numbers); i++)
    lap_text_printf(out, "const %s = %uu;\n", numbers[i].name, numbers[i].value);
  for (size_t i = 0; i < LAP_COUNT_OF(choices); i++)
    lap_text_printf(out, "const %s = %s;\n", choices[i].name, choices[i].value ? "true" : "false");
  lap_text_printf(out, "alias TimeQuad = %s;\nalias CodeQuad = %s;\nalias SortedRow = %s;\n",
                  quad_type(time_words), quad_type(code_words),
                  quad_type(lap_kernel_sorted_words(kernel)));
}

static void release_layouts(lap_gpu *gpu) {
  LAP_GPU_RELEASE(gpu, PipelineLayout, gpu->kernels.pipeline_layout);
  LAP_GPU_RELEASE(gpu, BindGroupLayout, gpu->kernels.group_layout);
}

static bool make_layouts(lap_gpu *gpu) {
  lap_kernels *kernels = &gpu->kernels;
  wg_layout_entry entries[LAP_BIND_COUNT];
  for (uint32_t i = 0; i < LAP_BIND_COUNT; i++)
    entries[i] = (wg_layout_entry){.binding = i,
                                   .visibility = WG_STAGE_COMPUTE,
                                   .buffer_type = i == LAP_BIND_PARAMETERS ? WG_BINDING_UNIFORM
                                                  : i == LAP_BIND_TOTALS || i == LAP_BIND_WRITTEN ||
                                                          i == LAP_BIND_SORTED
                                                      ? WG_BINDING_STORAGE
                                                      : WG_BINDING_READ_ONLY};
  lap_gpu_watch(gpu);
  kernels->group_layout = gpu->wgpu.DeviceCreateBindGroupLayout(
      gpu->device, &(wg_layout_descriptor){.count = LAP_BIND_COUNT, .entries = entries});
  kernels->pipeline_layout = gpu->wgpu.DeviceCreatePipelineLayout(
      gpu->device, &(wg_pipeline_layout_descriptor){.count = 1, .layouts = &kernels->group_layout});
  if (!lap_gpu_check(gpu)) release_layouts(gpu);
  return kernels->pipeline_layout;
}

static wg_handle compile(lap_gpu *gpu, lap_str code, const char *entry_point) {
  const wg_wgsl_source wgsl = {{NULL, WG_SOURCE_WGSL}, {code.data, code.size}};
  const wg_text name = {entry_point, SIZE_MAX};
  lap_gpu_watch(gpu);
  wg_handle module =
      gpu->wgpu.DeviceCreateShaderModule(gpu->device, &(wg_head){.chain = &wgsl.chain});
  wg_handle pipeline = gpu->wgpu.DeviceCreateComputePipeline(
      gpu->device, &(wg_compute_pipeline_descriptor){.head.label = name,
                                                     .layout = gpu->kernels.pipeline_layout,
                                                     .compute = {NULL, module, name}});
  if (!lap_gpu_check(gpu)) LAP_GPU_RELEASE(gpu, ComputePipeline, pipeline);
  LAP_GPU_RELEASE(gpu, ShaderModule, module);
  return pipeline;
}

wg_handle lap_kernel_pipeline(lap_gpu *gpu, lap_kernel kernel) {
  lap_kernels *kernels = &gpu->kernels;
  LAP_EACH (const lap_compiled_kernel, each, kernels->compiled)
    if (memcmp(&each->kernel, &kernel, sizeof kernel) == 0) return each->pipeline;
  if (!kernels->pipeline_layout && !make_layouts(gpu)) return NULL;
  const source own = source_of((lap_kernel_name)kernel.name);
  lap_text code = {0};
  put_constants(gpu, kernel, &code);
  lap_text_append(&code, LAP_EMBEDDED(wide_wgsl));
  lap_text_append(&code, LAP_EMBEDDED(totals_wgsl));
  lap_text_append(&code, LAP_EMBEDDED(tiles_wgsl));
  if (is_of_groups(kernel)) {
    lap_text_append(&code, LAP_EMBEDDED(group_cells_wgsl));
    lap_text_append(&code, LAP_EMBEDDED(group_sorting_wgsl));
  }
  lap_text_append(&code, own.text);
  wg_handle pipeline = NULL;
  if (code.failed || !LAP_RESERVE(kernels->compiled, kernels->compiled.count + 1))
    lap_gpu_fail_for_host_memory(gpu);
  else if ((pipeline = compile(gpu, lap_text_view(&code), own.entry_point)))
    kernels->compiled.items[kernels->compiled.count++] = (lap_compiled_kernel){kernel, pipeline};
  lap_text_free(&code);
  return pipeline;
}

void lap_kernels_free(lap_gpu *gpu) {
  LAP_EACH (lap_compiled_kernel, each, gpu->kernels.compiled)
    LAP_GPU_RELEASE(gpu, ComputePipeline, each->pipeline);
  LAP_RELEASE(gpu->kernels.compiled);
  release_layouts(gpu);
}
