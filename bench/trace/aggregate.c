// Times count, sum, min and max over resident rows, beside a plain read of the same bytes.
// Usage: bench_aggregate ROWS KEYS. Prints the two medians in seconds, the bytes, and a checksum.
#include "base/statistics.h"
#include "gpulap/query.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 7, READ_WORDS = 1 << 16 };

typedef struct {
  const uint64_t *words;
  volatile uint64_t sums[256];
} reading;

static void read_words(void *context, uint32_t index, uint32_t worker) {
  reading *work = context;
  uint64_t sum = 0;
  for (size_t i = 0; i < READ_WORDS; i++) sum += work->words[(size_t)index * READ_WORDS + i];
  work->sums[worker] += sum;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const uint32_t row_count = (uint32_t)strtoul(argv[1], NULL, 10),
                 key_count = (uint32_t)strtoul(argv[2], NULL, 10);
  const size_t size = (size_t)row_count * 6;
  uint32_t *durations_ns = malloc(size);
  lap_group *groups = calloc(key_count, sizeof *groups);
  lap_workers *workers = lap_workers_create(0);
  if (!durations_ns || !groups || !workers || !key_count) abort();
  uint16_t *keys = (uint16_t *)(durations_ns + row_count);
  for (uint64_t i = 0; i < row_count; i++) { // run.mjs gives DuckDB the same rows
    const uint64_t mixed = i * 2654435761U % 4294967291U, random = mixed * mixed % 4294967291U;
    keys[i] = (uint16_t)(random % key_count);
    durations_ns[i] = (uint32_t)(random / 4096);
  }
  const lap_chunk chunk = {
      .columns =
          {[LAP_FIELD_DURATION] = {durations_ns, 0, 4, 0}, [LAP_FIELD_SITE] = {keys, 0, 2, 0}},
      .row_count = row_count};
  int64_t query_ns[RUNS], read_ns[RUNS];
  reading plain = {.words = (const void *)durations_ns};
  for (int run = 0; run < RUNS; run++) {
    const int64_t start_ns = lap_monotonic_ns();
    if (lap_query_groups(&(lap_selection){.rows = {&chunk, 1}},
                         &(lap_keys){.field = LAP_FIELD_SITE}, groups, key_count, workers)
            .flags)
      abort();
    query_ns[run] = lap_monotonic_ns() - start_ns;
    workers->run(workers, read_words, &plain, (uint32_t)(size / 8 / READ_WORDS));
    read_ns[run] = lap_monotonic_ns() - start_ns - query_ns[run];
  }
  int64_t checksum = 0;
  for (uint32_t key = 0; key < key_count; key++)
    checksum += (key % 7 + 1) * ((int64_t)groups[key].count + groups[key].sum_ns +
                                 groups[key].min_ns + groups[key].max_ns);
  lap_sort_ns(query_ns, RUNS);
  lap_sort_ns(read_ns, RUNS);
  printf("%f %f %zu %lld\n", lap_ns_to_ms(query_ns[RUNS / 2]) / 1e3,
         lap_ns_to_ms(read_ns[RUNS / 2]) / 1e3, size, (long long)checksum);
  lap_workers_destroy(workers);
  free(durations_ns);
  free(groups);
  return 0;
}
