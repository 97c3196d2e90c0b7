#include "engine/import/profiles/samples.h"

#include "base/sort.h"

// Up to this many samples, one that the file has merged becomes a row for each, so counts are
// right.
enum { MOST_SEPARATE_SAMPLES = 1 << 21 };

uint32_t lap_function_site(lap_builder *builder, lap_function function) {
  const bool is_root = lap_str_is(lap_texts_get(&builder->trace->strings, function.name), "(root)");
  return lap_builder_site(builder,
                          (lap_site){{function.name, function.category, function.file,
                                      lap_builder_word(builder, is_root ? "root" : "function")}});
}

uint32_t lap_call_stack(lap_builder *builder, uint32_t parent, lap_function function) {
  return lap_builder_stack(
      builder, (lap_stack_frame){parent, lap_function_site(builder, function), function.line});
}

void lap_samples_add(lap_samples *samples, lap_weighted_sample sample) {
  lap_builder *builder = samples->builder;
  if (sample.weight < 0) {
    lap_warn(&builder->trace->warnings, "negative_duration", 1,
             "A sample with a negative weight, as in a difference of two profiles, was skipped.");
    return;
  }
  if (!sample.stack)
    sample.stack =
        lap_call_stack(builder, 0, (lap_function){.name = lap_builder_word(builder, "(no stack)")});
  sample.count = LAP_MAX(1, LAP_MIN(sample.count, MOST_SEPARATE_SAMPLES + 1));
  (void)LAP_BUILDER_KEEP(builder, samples->list, sample);
}

static inline bool is_before(const lap_weighted_sample *a, const lap_weighted_sample *b) {
  return a->thread != b->thread ? a->thread < b->thread : a->start_ns < b->start_ns;
}
LAP_DEFINE_SORT(sort_samples, lap_weighted_sample, is_before)

void lap_samples_finish(lap_samples *samples) {
  lap_builder *builder = samples->builder;
  lap_builder_check(builder, sort_samples(samples->list.items, samples->list.count));
  uint64_t total = 0;
  LAP_EACH (const lap_weighted_sample, sample, samples->list) total += (uint64_t)sample->count;
  const bool stay_merged = total > MOST_SEPARATE_SAMPLES && total > samples->list.count;
  lap_warn(&builder->trace->warnings, "merged_samples", stay_merged,
           "There are too many samples to keep apart, so a row stands for all of one stack. Sums "
           "are exact, and counts are of rows.");
  int64_t end_ns = 0;
  LAP_EACH (const lap_weighted_sample, sample, samples->list) {
    if (builder->failed) break;
    if (sample == samples->list.items || sample->thread != sample[-1].thread)
      end_ns = sample->start_ns == LAP_UNKNOWN_NS ? 0 : sample->start_ns;
    end_ns = LAP_MAX(end_ns, sample->start_ns);
    if (end_ns > INT64_MAX - sample->weight) {
      lap_warn(&builder->trace->warnings, "time_out_of_range", 1,
               "A sample whose weight does not fit in 64 bits was skipped.");
      continue;
    }
    const uint32_t site = builder->trace->stacks.items[sample->stack].site;
    const int64_t count = stay_merged ? 1 : sample->count;
    for (int64_t i = 0; i < count; i++) {
      const int64_t weight = sample->weight / count + (i < sample->weight % count);
      lap_builder_add(builder, LAP_KIND_SAMPLES, sample->thread,
                      (lap_row){end_ns, weight, sample->stack, site, sample->arguments});
      end_ns += weight;
    }
  }
  LAP_RELEASE(samples->list);
}

lap_unit lap_unit_named(lap_str name, int *scale) {
  static const char *const TIMES[][2] = {
      {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}, {"seconds", "s"}};
  for (int i = 0; i < (int)LAP_COUNT_OF(TIMES); i++) {
    *scale = 3 * i;
    if (lap_str_is(name, TIMES[i][0]) || lap_str_is(name, TIMES[i][1])) return LAP_UNIT_NS;
  }
  *scale = 0;
  return lap_str_is(name, "bytes") ? LAP_UNIT_BYTES : LAP_UNIT_COUNT;
}

uint32_t lap_only_thread(lap_builder *builder) {
  const uint32_t id = lap_builder_word(builder, "0");
  return lap_builder_thread(builder, id, id);
}
