// The public graph interface, on a caller's own device with WebGPU's default limits.
#include "engine/query/gpu/device.h"
#include "support/lavapipe.h"

static lap_gpu *owner, *gpu;
static const lap_wgpu *wgpu;

static void keep_handle(uint32_t status, wg_handle made, wg_text message, void *to, void *unused) {
  (void)status, (void)message, (void)unused;
  *(wg_handle *)to = made;
}

static int set_up(void **state) {
  (void)state;
  wgpu = &(owner = lap_gpu_open(NULL, NULL))->wgpu;
  wg_handle adapter = NULL, device = NULL;
  wgpu->InstanceRequestAdapter(owner->instance, NULL,
                               (wg_callback){.on_device = keep_handle, .first = &adapter});
  wgpu->AdapterRequestDevice(adapter, NULL,
                             (wg_callback){.on_device = keep_handle, .first = &device});
  gpu = lap_gpu_open(&(lap_gpu_options){.device = device}, NULL);
  wgpu->DeviceRelease(device);
  wgpu->AdapterRelease(adapter);
  return lap_gpu_device(gpu) != device || gpu->threads != 256;
}

static int tear_down(void **state) {
  (void)state;
  lap_gpu_close(gpu);
  lap_gpu_close(owner);
  return 0;
}

// Zeros, if `bytes` is NULL.
static wg_handle buffer_of(const void *bytes, uint64_t size_bytes) {
  wg_handle buffer = lap_gpu_create_buffer(
      gpu, "test", WG_BUFFER_STORAGE | WG_BUFFER_COPY_SOURCE | WG_BUFFER_COPY_TARGET, size_bytes);
  if (bytes) wgpu->QueueWriteBuffer(gpu->queue, buffer, 0, bytes, size_bytes);
  return buffer;
}

// Each chunk's column goes into a buffer of its own as it lies, at an offset of any alignment.
static lap_gpu_column *wrap(lap_gpu_rows *on_gpu, lap_rows rows, lap_field field,
                            const lap_column *own, uint64_t seed) {
  lap_gpu_source sources[MOST_RANDOM_CHUNKS] = {0};
  for (uint32_t i = 0; i < rows.chunk_count; i++) {
    const lap_column column = own ? own[i] : rows.chunks[i].columns[field];
    const size_t offset = seed % 2 ? random_below(&seed, 300) : 32,
                 used = (size_t)rows.chunks[i].row_count *
                        LAP_MAX(column.stride_bytes, column.width_bytes),
                 size = lap_round_up(offset + used + 1, seed % 2 ? 4 : 16);
    char *bytes = memset(malloc(size), 0xEE, size);
    memcpy(bytes + offset, column.data, used);
    sources[i] = (lap_gpu_source){buffer_of(bytes, size), offset, column.base, column.width_bytes,
                                  column.stride_bytes};
    free(bytes);
  }
  lap_gpu_column *column = lap_gpu_column_wrap(on_gpu, sources);
  assert_gpu_ok(gpu, !column);
  for (uint32_t i = 0; i < rows.chunk_count; i++) wgpu->BufferRelease(sources[i].buffer);
  return column;
}

typedef struct {
  lap_gpu_layout layout;
  wg_handle buffer;
  size_t size_bytes;
  void *bytes;
} output;

static output output_of(const lap_gpu_series *series, uint32_t count) {
  output made = {.layout = {series, count}};
  made.size_bytes = lap_gpu_layout_size_bytes(made.layout);
  made.bytes = memset(malloc(made.size_bytes), 0xA5, made.size_bytes);
  made.buffer = buffer_of(made.bytes, made.size_bytes);
  return made;
}

#define VIEW(name) lap_gpu_layout_view(out.layout, out.buffer, name)
#define READ(format, name) lap_gpu_layout_##format(out.layout, out.bytes, out.size_bytes, name)

static void run(lap_gpu_graph *graph, const output *out) {
  assert_gpu_ok(gpu, lap_gpu_run_and_read(gpu, graph, out->buffer, out->bytes, out->size_bytes));
}

static void free_output(const output *out) {
  wgpu->BufferRelease(out->buffer);
  free(out->bytes);
}

static void check_wrapped(lap_gpu_graph *graph, const random_rows *plain, uint64_t seed) {
  const lap_selection *host = &plain->selection;
  lap_gpu_rows *rows = lap_gpu_rows_create(gpu, host->rows);
  const lap_keys *filtered = &plain->filter.keys;
  const lap_gpu_filter filter = {{wrap(rows, host->rows, filtered->field, filtered->columns, seed),
                                  filtered->map, filtered->map_count},
                                 plain->filter.allowed,
                                 plain->filter.key_count};
  const lap_gpu_selection selection = {
      wrap(rows, host->rows, LAP_FIELD_DURATION, NULL, seed),
      wrap(rows, host->rows, LAP_FIELD_START, NULL, seed),
      wrap(rows, host->rows, LAP_FIELD_SELF, NULL, seed),
      host->masks ? wrap(rows, host->rows, LAP_FIELD_SITE, host->masks, seed) : NULL,
      &filter,
      host->filter_count,
      host->has_range,
      host->from_ns,
      host->to_ns,
      0,
      0};
  const lap_gpu_keys keys = {wrap(rows, host->rows, LAP_FIELD_SITE, plain->keys.columns, seed),
                             plain->keys.map, plain->keys.map_count};
  const uint32_t count = plain->key_count;
  const lap_gpu_series series[] = {{"count", LAP_GPU_UINT64, count},
                                   {"sum", LAP_GPU_UINT64, count},
                                   {"self", LAP_GPU_UINT64, count},
                                   {"min", LAP_GPU_UINT64, count},
                                   {"max", LAP_GPU_UINT64, count},
                                   {"mean", LAP_GPU_UINT64, count},
                                   {"groups", LAP_GPU_STATUS, 1},
                                   {"bins", LAP_GPU_UINT64, plain->bin_count},
                                   {"histogram", LAP_GPU_STATUS, 1},
                                   {"spans", LAP_GPU_UINT64, plain->range.count},
                                   {"busy", LAP_GPU_UINT64, plain->range.count},
                                   {"buckets", LAP_GPU_STATUS, 1}};
  const output out = output_of(series, LAP_COUNT_OF(series));
  assert_gpu_ok(gpu, lap_gpu_add_groups(graph, &selection, &keys,
                                        &(lap_gpu_group_outputs){
                                            VIEW("count"), VIEW("sum"), VIEW("self"), VIEW("min"),
                                            VIEW("max"), VIEW("mean"), VIEW("groups")}));
  assert_gpu_ok(
      gpu, lap_gpu_add_histogram(graph, &selection, plain->edges_ns,
                                 &(lap_gpu_histogram_outputs){VIEW("bins"), VIEW("histogram")}));
  assert_gpu_ok(gpu, lap_gpu_add_buckets(
                         graph, &selection, plain->range.from_ns, plain->range.to_ns,
                         &(lap_gpu_bucket_outputs){VIEW("spans"), VIEW("busy"), VIEW("buckets")}));
  assert_gpu_ok(gpu, lap_gpu_graph_compile(graph));
  run(graph, &out);
  lap_group *groups = calloc(count, sizeof *groups);
  for (uint32_t key = 0; key < count; key++)
    groups[key] =
        (lap_group){READ(uint64, "count")[key],         (int64_t)READ(uint64, "sum")[key],
                    (int64_t)READ(uint64, "self")[key], (int64_t)READ(uint64, "min")[key],
                    (int64_t)READ(uint64, "max")[key],  (int64_t)READ(uint64, "mean")[key]};
  check_groups(plain, groups, *READ(status, "groups"));
  check_histogram(plain, READ(uint64, "bins"), *READ(status, "histogram"));
  check_buckets(plain, READ(uint64, "spans"), (const int64_t *)READ(uint64, "busy"),
                *READ(status, "buckets"));
  free(groups);
  free_output(&out);
  lap_gpu_graph_reset(graph);
  lap_gpu_rows_destroy(rows);
}

TEST(a_callers_buffers_in_any_layout_give_the_plain_results) {
  lap_gpu_graph *graph = lap_gpu_graph_create(gpu);
  for (uint64_t seed = 0; seed < 40; seed++) {
    random_rows plain;
    make_random_rows(
        &plain, seed,
        (row_shape){9000, 12, 3600 * LAP_SECOND_NS, seed % 3 ? 300000 : 9 * LAP_SECOND_NS});
    check_wrapped(graph, &plain, seed);
    free_random_rows(&plain);
  }
  lap_gpu_graph_destroy(graph);
}

// Interleaved spans that the caller can rewrite.
enum { SPANS = 5000, KEYS = 700 };
typedef struct {
  struct {
    int64_t duration_ns;
    uint32_t key, other;
  } spans[SPANS];
  wg_handle buffer;
  lap_gpu_rows *rows;
  lap_gpu_selection selection;
  lap_gpu_keys keys;
  lap_gpu_graph *graph;
} scene;

static scene *make_scene(void) {
  scene *made = calloc(1, sizeof *made);
  made->buffer = buffer_of(NULL, sizeof made->spans);
  made->rows = lap_gpu_rows_create(gpu, (lap_rows){&(lap_chunk){.row_count = SPANS}, 1});
  made->selection.durations =
      lap_gpu_column_wrap(made->rows, &(lap_gpu_source){made->buffer, 0, 0, 8, 16});
  made->keys.codes = lap_gpu_column_wrap(made->rows, &(lap_gpu_source){made->buffer, 8, 0, 4, 16});
  made->graph = lap_gpu_graph_create(gpu);
  return made;
}

static void free_scene(scene *it) {
  lap_gpu_graph_destroy(it->graph);
  lap_gpu_rows_destroy(it->rows);
  wgpu->BufferRelease(it->buffer);
  free(it);
}

TEST(each_encoding_rewrites_outputs_of_32_bits_from_the_callers_new_values) {
  scene *it = make_scene();
  const lap_gpu_series series[] = {{"count", LAP_GPU_UINT32, KEYS},
                                   {"sum", LAP_GPU_FLOAT32, KEYS},
                                   {"mean", LAP_GPU_UINT32, KEYS},
                                   {"status", LAP_GPU_STATUS, 1}};
  const output out = output_of(series, LAP_COUNT_OF(series));
  assert_gpu_ok(gpu, lap_gpu_add_groups(it->graph, &it->selection, &it->keys,
                                        &(lap_gpu_group_outputs){.count = VIEW("count"),
                                                                 .sum = VIEW("sum"),
                                                                 .mean = VIEW("mean"),
                                                                 .status = VIEW("status")}));
  assert_gpu_ok(gpu, lap_gpu_graph_compile(it->graph));
  uint64_t seed = 5;
  for (uint32_t round = 0; round < 4; round++) {
    const bool has_long_spans = round % 2 == 0;
    uint64_t sums[KEYS] = {0}, counts[KEYS] = {0};
    for (int i = 0; i < SPANS; i++) {
      const uint32_t key = it->spans[i].key = random_below(&seed, KEYS >> round);
      it->spans[i].duration_ns = (int64_t)(random_below(&seed, UINT32_MAX) >> key % 32)
                                 << (has_long_spans ? key % 23 : 0);
      sums[key] += (uint64_t)it->spans[i].duration_ns, counts[key]++;
    }
    wgpu->QueueWriteBuffer(gpu->queue, it->buffer, 0, it->spans, sizeof it->spans);
    run(it->graph, &out);
    for (int key = 0; key < KEYS; key++) {
      assert_int_equal(READ(uint32, "count")[key], counts[key]);
      assert_true(READ(float32, "sum")[key] == (float)sums[key]);
      assert_int_equal(
          READ(uint32, "mean")[key],
          counts[key] ? LAP_MIN((sums[key] + counts[key] / 2) / counts[key], UINT32_MAX) : 0);
    }
    assert_int_equal(READ(status, "status")->flags, has_long_spans ? LAP_STATUS_CLIPPED : 0);
    assert_int_equal(READ(status, "status")->rows, SPANS);
  }
  free_output(&out);
  free_scene(it);
}

static uint64_t next_submit_index(void) {
  uint64_t index;
  assert_true(lap_gpu_submit(gpu, lap_gpu_encoder(gpu), &index));
  return index;
}

TEST(adding_compiles_and_submits_nothing_and_a_refusal_leaves_the_graph_whole) {
  scene *it = make_scene();
  const lap_gpu_series series[] = {{"count", LAP_GPU_UINT32, KEYS}, {"short", LAP_GPU_UINT32, 3}};
  const output out = output_of(series, LAP_COUNT_OF(series));
  lap_kernels_free(gpu);
  const uint64_t submit_index = next_submit_index();
  assert_gpu_ok(gpu, lap_gpu_add_groups(it->graph, &it->selection, &it->keys,
                                        &(lap_gpu_group_outputs){.count = VIEW("count")}));
  assert_int_equal(gpu->kernels.compiled.count, 0);
  assert_int_equal(next_submit_index(), submit_index + 1);
  assert_int_equal(lap_gpu_run_and_read(gpu, it->graph, out.buffer, out.bytes, 4),
                   LAP_STATUS_BAD_REQUEST);
  assert_contains(lap_gpu_failure(gpu), "compiled");

  const struct {
    lap_gpu_group_outputs outputs;
    const char *reason;
  } refusals[] = {{{.count = VIEW("count"), .sum = VIEW("short")}, "one length"},
                  {{.count = VIEW("misspelt")}, "a length"},
                  {{.count = {out.buffer, 2, LAP_GPU_UINT32, 1}}, "multiple of 4"},
                  {{.count = {out.buffer, out.size_bytes, LAP_GPU_UINT32, 1}}, "inside its buffer"},
                  {{.status = VIEW("count")}, "a format"},
                  {{.count.length = 0}, "an output"}};
  for (size_t i = 0; i < LAP_COUNT_OF(refusals); i++) {
    assert_int_equal(lap_gpu_add_groups(it->graph, &it->selection, &it->keys, &refusals[i].outputs),
                     LAP_STATUS_BAD_REQUEST);
    assert_contains(lap_gpu_failure(gpu), refusals[i].reason);
  }
  assert_int_equal(lap_gpu_add_buckets(it->graph, &it->selection, 0, 9,
                                       &(lap_gpu_bucket_outputs){.count = VIEW("short")}),
                   LAP_STATUS_BAD_REQUEST);
  assert_contains(lap_gpu_failure(gpu), "starts");
  assert_int_equal(lap_gpu_add_histogram(it->graph, &it->selection, (int64_t[]){0, 5, 5, 9},
                                         &(lap_gpu_histogram_outputs){.count = VIEW("short")}),
                   LAP_STATUS_BAD_REQUEST);
  assert_contains(lap_gpu_failure(gpu), "ascend");
  assert_null(lap_gpu_column_wrap(it->rows, &(lap_gpu_source){it->buffer, 12, 0, 8, 16}));
  assert_contains(lap_gpu_failure(gpu), "past the end");

  assert_gpu_ok(gpu, lap_gpu_graph_compile(it->graph));
  run(it->graph, &out);
  assert_int_equal(READ(uint32, "count")[0], SPANS);
  assert_int_equal(READ(uint32, "short")[0], 0xA5A5A5A5);
  free_output(&out);
  free_scene(it);
}

TEST(a_layout_aligns_its_series_and_decodes_only_what_it_has) {
  lap_gpu_series series[] = {
      {"a", LAP_GPU_UINT32, 65}, {"b", LAP_GPU_FLOAT32, 1}, {"c", LAP_GPU_UINT64, 2}};
  const lap_gpu_layout layout = {series, 3};
  const uint64_t bytes[128] = {0};
  assert_in_range(lap_gpu_layout_size_bytes(layout), 768 + 16, sizeof bytes);
  assert_int_equal(lap_gpu_layout_view(layout, NULL, "b").offset_bytes, 512);
  assert_ptr_equal(lap_gpu_layout_uint64(layout, bytes, 784, "c"), bytes + 96);
  assert_null(lap_gpu_layout_uint64(layout, bytes, 783, "c"));
  assert_null(lap_gpu_layout_uint32(layout, bytes, sizeof bytes, "b"));
  assert_null(lap_gpu_layout_float32(layout, bytes, sizeof bytes, "d"));
  series[2].name = "a";
  assert_int_equal(lap_gpu_layout_size_bytes(layout), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_callers_buffers_in_any_layout_give_the_plain_results),
      cmocka_unit_test(each_encoding_rewrites_outputs_of_32_bits_from_the_callers_new_values),
      cmocka_unit_test(adding_compiles_and_submits_nothing_and_a_refusal_leaves_the_graph_whole),
      cmocka_unit_test(a_layout_aligns_its_series_and_decodes_only_what_it_has),
  };
  use_lavapipe();
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
