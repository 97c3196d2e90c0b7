// Draws how busy a trace is over time. One command buffer adds up the buckets and draws them, so
// the numbers never leave the GPU; only the picture does, to be saved. Usage: gpu_chart FILE
// >chart.ppm
#include "helpers.h"

#include <gpulap/gpu.h>

#include <stdio.h>
#include <stdlib.h>

enum { BUCKETS = 128, WIDTH = 1024, HEIGHT = 256 };

static const char BARS[] =
    "@group(0) @binding(0) var<storage> busy_ns: array<f32, 128>;"
    "@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {"
    "  var most_ns = 1.0;"
    "  for (var i = 0; i < 128; i++) { most_ns = max(most_ns, busy_ns[i]); }"
    "  let is_bar = u32(at.x) % 8u != 0u && 1.0 - at.y / 256.0 < busy_ns[u32(at.x) / 8u] / most_ns;"
    "  return select(vec4f(1.0), vec4f(0.2, 0.4, 0.8, 1.0), is_bar);"
    "}";

static void need(bool has_worked, const char *why) {
  if (has_worked) return;
  fprintf(stderr, "%s\n", why);
  exit(2);
}

static void save(const gpu_context *context, WGPUTexture picture) {
  static unsigned char pixels[HEIGHT * WIDTH][4];
  WGPUBuffer copy = make_buffer(context, "picture",
                                WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, sizeof pixels);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(context->device, NULL);
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &(WGPUTexelCopyTextureInfo){.texture = picture},
                                        &(WGPUTexelCopyBufferInfo){{0, WIDTH * 4, HEIGHT}, copy},
                                        &(WGPUExtent3D){WIDTH, HEIGHT, 1});
  submit(context, encoder);
  read_mapped(context, copy, pixels, sizeof pixels);
  printf("P6 %d %d 255\n", WIDTH, HEIGHT);
  for (int i = 0; i < HEIGHT * WIDTH; i++) fwrite(pixels[i], 1, 3, stdout);
}

int main(int argc, char **argv) {
  lap_trace_error error;
  lap_trace *trace = lap_trace_open(argc > 1 ? argv[1] : "-", NULL, &error);
  need(trace, error.message);
  const gpu_context context = open_gpu(0);
  lap_gpu *gpu = lap_gpu_open(&(lap_gpu_options){.device = context.device}, &error);
  need(gpu, error.message);

  // Once: upload the columns, and build the graph.
  const lap_rows spans = lap_trace_rows(trace, LAP_KIND_SYNC);
  lap_gpu_rows *rows = lap_gpu_rows_create(gpu, spans);
  need(rows, lap_gpu_failure(gpu));
  const lap_gpu_selection all = {
      .durations = lap_gpu_column_upload(rows, spans, LAP_FIELD_DURATION, NULL, NULL),
      .starts = lap_gpu_column_upload(rows, spans, LAP_FIELD_START, NULL, NULL)};
  const lap_gpu_layout layout = {&(lap_gpu_series){"busy", LAP_GPU_FLOAT32, BUCKETS}, 1};
  WGPUBuffer chart =
      make_buffer(&context, "chart", WGPUBufferUsage_Storage, lap_gpu_layout_size_bytes(layout));
  const lap_gpu_bucket_outputs outputs = {.duration = lap_gpu_layout_view(layout, chart, "busy")};
  lap_gpu_graph *graph = lap_gpu_graph_create(gpu);
  need(graph &&
           !lap_gpu_add_buckets(graph, &all, lap_trace_origin_ns(trace), lap_trace_end_ns(trace),
                                &outputs) &&
           !lap_gpu_graph_compile(graph),
       lap_gpu_failure(gpu));

  WGPURenderPipeline painter = make_painter(&context, BARS);
  WGPUBindGroup bindings = wgpuDeviceCreateBindGroup(
      context.device,
      &(WGPUBindGroupDescriptor){
          .layout = wgpuRenderPipelineGetBindGroupLayout(painter, 0),
          .entryCount = 1,
          .entries = &(WGPUBindGroupEntry){.buffer = chart, .size = WGPU_WHOLE_SIZE}});
  WGPUTexture picture = wgpuDeviceCreateTexture(
      context.device, &(WGPUTextureDescriptor){.usage = WGPUTextureUsage_RenderAttachment |
                                                        WGPUTextureUsage_CopySrc,
                                               .dimension = WGPUTextureDimension_2D,
                                               .size = {WIDTH, HEIGHT, 1},
                                               .format = WGPUTextureFormat_RGBA8Unorm,
                                               .mipLevelCount = 1,
                                               .sampleCount = 1});

  // Each frame: encode the graph, and draw from its output.
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(context.device, NULL);
  need(!lap_gpu_graph_encode(graph, encoder), lap_gpu_failure(gpu));
  WGPURenderPassEncoder pass =
      begin_painting(encoder, "chart", wgpuTextureCreateView(picture, NULL), NULL);
  wgpuRenderPassEncoderSetPipeline(pass, painter);
  wgpuRenderPassEncoderSetBindGroup(pass, 0, bindings, 0, NULL);
  wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  wgpuRenderPassEncoderRelease(pass);
  submit(&context, encoder);

  save(&context, picture);
  lap_gpu_graph_destroy(graph);
  lap_gpu_rows_destroy(rows);
  lap_gpu_close(gpu);
  lap_trace_close(trace);
  return 0;
}
