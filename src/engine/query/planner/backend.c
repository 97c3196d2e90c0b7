#include "engine/query/planner/backend.h"

#include "engine/query/planner/choice.h"
#include "engine/query/planner/resident.h"
#include "os/clock.h"
#include "os/desktop.h"
#include "os/machine.h"

struct lap_backend {
  lap_backend_options options;
  lap_resident resident;
  uint64_t room_bytes; // for columns; it shrinks when the GPU turns out to have less
  lap_experience experience;
  bool avoids_gpu, used_gpu;
  lap_error problem;
};

lap_backend *lap_backend_create(const lap_backend_options *options) {
  lap_backend *backend = calloc(1, sizeof *backend);
  if (!backend) return NULL;
  if (options) backend->options = *options;
  const lap_backend_choice choice = backend->options.choice;
  backend->options.gpu.refuses_software |= choice == LAP_BACKEND_AUTO;
  backend->avoids_gpu =
      choice == LAP_BACKEND_CPU || (choice == LAP_BACKEND_AUTO && !backend->options.gpu.device &&
                                    (!LAP_IS_NATIVE_BUILD || !lap_has_gpu_device()));
  backend->room_bytes =
      backend->options.gpu_memory_bytes ? backend->options.gpu_memory_bytes : UINT64_MAX;
  return backend;
}

static void close_gpu(lap_backend *backend) {
  if (!backend->resident.gpu) return;
  lap_resident_free(&backend->resident);
  lap_gpu_close(backend->resident.gpu);
  backend->resident = (lap_resident){0};
}

void lap_backend_destroy(lap_backend *backend) {
  if (backend) close_gpu(backend);
  free(backend);
}

void lap_backend_forget(lap_backend *backend) {
  lap_resident_forget(&backend->resident);
}

const char *lap_backend_name(const lap_backend *backend) {
  return backend->used_gpu ? "gpu" : "cpu";
}

const char *lap_backend_problem(const lap_backend *backend) {
  return lap_error_is_set(&backend->problem) ? backend->problem.message : NULL;
}

static bool open_gpu(lap_backend *backend) {
  if (backend->resident.gpu) return true;
  lap_trace_error error;
  const lap_gpu *gpu = backend->resident.gpu = lap_gpu_open(&backend->options.gpu, &error);
  // A machine with no GPU to use is no fault unless one was asked for.
  if (!gpu && backend->options.choice == LAP_BACKEND_GPU)
    lap_error_set(&backend->problem, "%s", error.message);
  // Where the GPU's memory is the host's, running out of it would end the process.
  if (gpu && !gpu->is_discrete && !backend->options.gpu_memory_bytes)
    backend->room_bytes = lap_memory_bytes() / 4;
  return gpu;
}

static uint32_t run_part(lap_backend *backend, lap_queries queries, lap_tiles tiles,
                         const lap_workers *workers) {
  lap_query_copy part = {0};
  const uint32_t flags =
      lap_query_copy_cut(&part, queries, tiles)
          ? lap_resident_run(&backend->resident, part.queries, (lap_tiles){0}, workers)
          : lap_gpu_fail_for_host_memory(backend->resident.gpu);
  for (uint32_t i = 0; !flags && i < queries.count; i++)
    queries.items[i].status = part.queries.items[i].status;
  lap_resident_forget(&backend->resident);
  lap_query_copy_free(&part);
  return flags;
}

static bool could_do_with_fewer_rows(const lap_backend *backend, uint32_t flags) {
  return flags == LAP_STATUS_OUT_OF_MEMORY && !backend->resident.needs_too_much;
}

// Each part is uploaded, run, read back and freed. One that does not fit is halved.
static uint32_t run_in_parts(lap_backend *backend, lap_queries queries, lap_tiles tiles,
                             uint64_t tile_bytes, const lap_workers *workers) {
  lap_query_copy part = {0};
  uint32_t flags = lap_query_copy_apart(&part, queries)
                       ? 0
                       : lap_gpu_fail_for_host_memory(backend->resident.gpu);
  lap_queries_clear(queries, 0);
  while (!flags && tiles.count) {
    const uint32_t count =
        (uint32_t)LAP_MIN(LAP_MAX(backend->room_bytes / tile_bytes, 1), tiles.count);
    flags = run_part(backend, part.queries, (lap_tiles){tiles.first, count}, workers);
    if (!flags) {
      lap_queries_add(queries, part.queries);
      tiles = (lap_tiles){tiles.first + count, tiles.count - count};
    } else if (count > 1 && could_do_with_fewer_rows(backend, flags)) {
      backend->room_bytes = count / 2 * tile_bytes;
      flags = 0;
    }
  }
  lap_query_copy_free(&part);
  return flags;
}

static uint32_t run_on_gpu(lap_backend *backend, lap_queries queries, lap_tiles tiles,
                           lap_column_needs needs, const lap_workers *workers) {
  if (!open_gpu(backend)) return LAP_STATUS_NO_DEVICE;
  lap_resident *resident = &backend->resident;
  if (needs.all_bytes + needs.other_bytes > backend->room_bytes) lap_resident_forget(resident);
  if (needs.all_bytes <= backend->room_bytes) {
    const bool held_others = needs.other_bytes && resident->sets.count;
    const uint32_t flags = lap_resident_run(resident, queries, tiles, workers);
    if (!tiles.count || !could_do_with_fewer_rows(backend, flags)) return flags;
    lap_resident_forget(resident);
    if (held_others)
      return run_on_gpu(backend, queries, tiles, lap_resident_needs(resident, queries), workers);
    backend->room_bytes = needs.all_bytes / 2;
  }
  return run_in_parts(backend, queries, tiles,
                      needs.all_bytes / lap_rows_tiles(lap_queries_rows(queries)) + 1, workers);
}

static uint32_t run_on_cpu(lap_queries queries, lap_tiles tiles, const lap_workers *workers) {
  if (!tiles.first && tiles.count == lap_rows_tiles(lap_queries_rows(queries)))
    return lap_queries_run_on_cpu(queries, workers);
  lap_query_copy part = {0};
  const uint32_t flags = lap_query_copy_cut(&part, queries, tiles)
                             ? lap_queries_run_on_cpu(part.queries, workers)
                             : LAP_STATUS_OUT_OF_MEMORY;
  for (uint32_t i = 0; !flags && i < queries.count; i++)
    queries.items[i].status = part.queries.items[i].status;
  lap_query_copy_free(&part);
  return flags;
}

static uint32_t try_gpu(lap_backend *backend, lap_queries queries, lap_tiles tiles,
                        lap_column_needs needs, const lap_workers *workers) {
  const uint32_t flags = run_on_gpu(backend, queries, tiles, needs, workers);
  backend->used_gpu = !flags;
  if (!flags || !backend->resident.gpu) return flags;
  backend->problem = backend->resident.gpu->failure;
  close_gpu(backend);
  return flags;
}

static uint32_t run_where_best(lap_backend *backend, lap_queries queries, lap_tiles tiles,
                               const lap_workers *workers) {
  backend->used_gpu = false;
  if (backend->avoids_gpu) return run_on_cpu(queries, tiles, workers);
  const lap_column_needs needs = lap_resident_needs(&backend->resident, queries);
  if (backend->options.choice == LAP_BACKEND_GPU)
    return try_gpu(backend, queries, tiles, needs, workers);
  lap_forecast forecast = lap_forecast_of(queries, tiles, workers);
  forecast.uploads_every_run = needs.all_bytes > backend->room_bytes;
  forecast.upload_bytes = needs.missing_bytes;
  forecast.is_gpu_started = backend->resident.gpu;
  forecast.expected_runs = backend->options.expected_runs;
  backend->options.expected_runs -= backend->options.expected_runs > 0;
  const int64_t began_ns = lap_monotonic_ns();
  if (lap_gpu_wins(&backend->experience, &forecast)) {
    const uint32_t compiled_before =
        backend->resident.gpu ? backend->resident.gpu->kernels.compiled.count : 0;
    backend->avoids_gpu = try_gpu(backend, queries, tiles, needs, workers);
    if (backend->avoids_gpu) return run_on_cpu(queries, tiles, workers);
    forecast.is_gpu_started &= backend->resident.gpu->kernels.compiled.count == compiled_before;
    lap_learn_from_gpu(&backend->experience, &forecast, lap_monotonic_ns() - began_ns);
    return 0;
  }
  const uint32_t flags = run_on_cpu(queries, tiles, workers);
  lap_learn_from_cpu(&backend->experience, &forecast, lap_monotonic_ns() - began_ns);
  return flags;
}

uint32_t lap_backend_run_tiles(lap_backend *backend, lap_queries queries, lap_tiles tiles,
                               const lap_workers *workers) {
  const uint32_t flags = run_where_best(backend, queries, tiles, workers);
  return flags ? lap_queries_clear(queries, flags) : 0;
}

uint32_t lap_backend_run(lap_backend *backend, lap_query *queries, uint32_t query_count,
                         const lap_workers *workers) {
  const lap_queries list = {queries, query_count};
  if (!query_count) return 0;
  if (!queries) return LAP_STATUS_BAD_REQUEST;
  if (!lap_queries_are_sound(list)) return lap_queries_clear(list, LAP_STATUS_BAD_REQUEST);
  return lap_backend_run_tiles(backend, list,
                               (lap_tiles){0, lap_rows_tiles(lap_queries_rows(list))}, workers);
}

static lap_query_status run_one(lap_backend *backend, lap_query query, const lap_workers *workers) {
  lap_backend_run(backend, &query, 1, workers);
  return query.status;
}

lap_query_status lap_backend_groups(lap_backend *backend, const lap_selection *selection,
                                    const lap_keys *keys, lap_group *groups, uint32_t group_count,
                                    const lap_workers *workers) {
  return run_one(backend,
                 (lap_query){LAP_GROUPS, selection, group_count, .keys = keys, .groups = groups},
                 workers);
}

lap_query_status lap_backend_histogram(lap_backend *backend, const lap_selection *selection,
                                       const int64_t *edges_ns, uint64_t *counts,
                                       uint32_t bin_count, const lap_workers *workers) {
  return run_one(
      backend,
      (lap_query){LAP_HISTOGRAM, selection, bin_count, .edges_ns = edges_ns, .counts = counts},
      workers);
}

lap_query_status lap_backend_buckets(lap_backend *backend, const lap_selection *selection,
                                     const lap_bucket_range *range, uint64_t *counts,
                                     int64_t *durations_ns, const lap_workers *workers) {
  if (!range) return (lap_query_status){.flags = LAP_STATUS_BAD_REQUEST};
  return run_one(backend,
                 (lap_query){LAP_BUCKETS, selection, range->count, .from_ns = range->from_ns,
                             .to_ns = range->to_ns, .counts = counts, .durations_ns = durations_ns},
                 workers);
}
