#include "engine/query/planner/choice.h"

#include "engine/query/scan.h"

// First guesses, from bench/gpu. Both speeds are then corrected by what runs really take.
static const double CPU_ROW_NS[] = {[LAP_GROUPS] = 2.5, [LAP_HISTOGRAM] = 5, [LAP_BUCKETS] = 4};
static const double CPU_TEST_NS = 2; // for each row, mask or filter
static const double GPU_ROW_NS = 0.03, GPU_RUN_NS = 500e3;
static const double GPU_START_NS = 1500e6; // opening the device, and compiling the kernels
static const double THREAD_UPLOAD_BYTES_PER_NS = 2, MOST_UPLOAD_BYTES_PER_NS = 12;
// A shorter run says more about the scheduler than about speed.
static const double LEAST_TELLING_NS = 1e6;

// Both back ends skip the chunks that a range rules out.
static double rows_read(const lap_query *query, lap_tiles tiles) {
  const lap_rows rows = query->selection->rows;
  const lap_bucket_range range = {query->from_ns, query->to_ns, query->count};
  double count = 0;
  for (uint64_t i = 0, first = 0; i < rows.chunk_count;
       first += lap_chunk_tiles(&rows.chunks[i++])) {
    const lap_chunk *chunk = &rows.chunks[i];
    const uint64_t from = LAP_MAX(first, tiles.first),
                   to =
                       LAP_MIN(first + lap_chunk_tiles(chunk), (uint64_t)tiles.first + tiles.count);
    if (from < to && !lap_range_misses(query->selection, chunk) &&
        !(query->operation == LAP_BUCKETS && lap_chunk_is_far(&range, chunk)))
      count += (double)LAP_MIN((to - from) * LAP_TILE_ROWS, chunk->row_count);
  }
  return count;
}

lap_forecast lap_forecast_of(lap_queries queries, lap_tiles tiles, const lap_workers *workers) {
  lap_forecast forecast = {.gpu_ns = GPU_RUN_NS, .thread_count = lap_worker_count(workers)};
  LAP_EACH (const lap_query, query, queries) {
    const double rows = rows_read(query, tiles),
                 tests = query->selection->filter_count + !!query->selection->masks;
    forecast.cpu_ns +=
        rows * (CPU_ROW_NS[query->operation] + tests * CPU_TEST_NS) / forecast.thread_count;
    forecast.gpu_ns += rows * GPU_ROW_NS;
  }
  return forecast;
}

static double corrected(double time_ns, double factor) {
  return factor > 0 ? time_ns * factor : time_ns;
}

static double upload_ns(const lap_forecast *forecast) {
  return (double)forecast->upload_bytes /
         LAP_MIN(forecast->thread_count * THREAD_UPLOAD_BYTES_PER_NS, MOST_UPLOAD_BYTES_PER_NS);
}

static double saving_ns(const lap_experience *experience, const lap_forecast *forecast) {
  return corrected(forecast->cpu_ns, experience->cpu_factor) -
         corrected(forecast->gpu_ns, experience->gpu_factor) -
         (forecast->uploads_every_run ? upload_ns(forecast) : 0);
}

bool lap_gpu_wins(const lap_experience *experience, const lap_forecast *forecast) {
  const double saved_ns = saving_ns(experience, forecast);
  const double once_ns = (forecast->is_gpu_started ? 0 : GPU_START_NS) +
                         (forecast->uploads_every_run ? 0 : upload_ns(forecast));
  return saved_ns > 0 &&
         experience->forgone_ns + saved_ns * (1.0 + forecast->expected_runs) > once_ns;
}

static void correct(double *factor, double forecast_ns, int64_t took_ns) {
  if (forecast_ns < LEAST_TELLING_NS) return;
  const double found = (double)took_ns / forecast_ns;
  *factor = *factor > 0 ? (*factor + found) / 2 : found;
}

void lap_learn_from_cpu(lap_experience *experience, const lap_forecast *forecast, int64_t took_ns) {
  correct(&experience->cpu_factor, forecast->cpu_ns, took_ns);
  experience->forgone_ns += LAP_MAX(saving_ns(experience, forecast), 0);
}

void lap_learn_from_gpu(lap_experience *experience, const lap_forecast *forecast, int64_t took_ns) {
  if (forecast->upload_bytes || !forecast->is_gpu_started)
    experience->forgone_ns = 0; // it is spent
  else
    correct(&experience->gpu_factor, forecast->gpu_ns, took_ns);
}
