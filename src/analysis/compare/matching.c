// Finds each run's series for each row. Names that differ only in their ids form a family.
#include "analysis/compare/compare.h"
#include "base/name_pattern.h"

#include <math.h>

// More names than this in one run are not so many parts, but one that is named anew each time.
enum { MOST_APART = 64 };

typedef struct {
  lap_string_id family;
  uint32_t run;
  lap_str name;
  lap_series *series;
} member;

typedef struct {
  member *items;
  uint32_t count;
} family;

lap_comparison_row *lap_comparison_add_row(lap_comparison *comparison, lap_series_kind kind,
                                           lap_side side) {
  const lap_series **series = calloc(comparison->run_count, sizeof *series);
  if (series && LAP_APPEND(comparison->rows,
                           (lap_comparison_row){.kind = kind, .side = side, .series = series}))
    return &comparison->rows.items[comparison->rows.count - 1];
  free(series);
  return NULL;
}

static int by_family_run_and_appearance(const void *left, const void *right) {
  const member *a = left, *b = right;
  if (a->family != b->family) return a->family < b->family ? -1 : 1;
  if (a->run != b->run) return a->run < b->run ? -1 : 1;
  return (a->series > b->series) - (a->series < b->series);
}

static int by_name_and_run(const void *left, const void *right) {
  const member *a = left, *b = right;
  const int order = lap_name_compare_naturally(a->name, b->name);
  return order ? order : (a->run > b->run) - (a->run < b->run);
}

static int by_run_and_name(const void *left, const void *right) {
  const member *a = left, *b = right;
  return a->run != b->run ? (a->run > b->run) - (a->run < b->run)
                          : lap_name_compare_naturally(a->name, b->name);
}

// One row, of every `step`th member.
static bool add_row(lap_comparison *comparison, const member *first, uint32_t count,
                    uint32_t step) {
  lap_comparison_row *row =
      lap_comparison_add_row(comparison, first->series->kind, first->series->side);
  if (!row) return false;
  for (uint32_t i = 0; i < count; i++) row->series[first[i * step].run] = first[i * step].series;
  const lap_str name = first[(count - 1) * step].name;
  lap_text_set(&row->name, name);
  if (first->run < comparison->base_count && !lap_str_equal(first->name, name))
    lap_text_set(&row->base_name, first->name);
  return !row->name.failed && !row->base_name.failed;
}

// Of members that are sorted by name.
static uint32_t namesake_count(family members, uint32_t first) {
  uint32_t end = first + 1;
  while (end < members.count && lap_str_equal(members.items[end].name, members.items[first].name))
    end++;
  return end - first;
}

// Of members that are sorted by run.
static family run_at(family members, uint32_t first) {
  uint32_t end = first + 1;
  while (end < members.count && members.items[end].run == members.items[first].run) end++;
  return (family){members.items + first, end - first};
}

// The calls of all members, one member after the other.
static bool join_calls(family members, lap_series *sum, bool is_per_call) {
  lap_batches all = {.scale = is_per_call};
  double count = 0, done = 0;
  bool has_memory = true;
  LAP_EACH (const member, each, members) count += each->series->calls;
  all.count = count < LAP_LEAST_BATCHES || sum->kind == LAP_SERIES_FUNCTION ? 1 : LAP_MOST_BATCHES;
  LAP_EACH (const member, each, members) {
    LAP_EACH_BATCH (const lap_batch, batch, &each->series->batches) {
      lap_batch *into = &all.items[(uint32_t)(done * all.count / count)];
      *into = (lap_batch){into->sum_ns + batch->sum_ns, into->weight + batch->weight};
      done += batch->weight;
    }
    if (!is_per_call) all.scale += each->series->batches.scale;
    all.sampling_variance += each->series->batches.sampling_variance;
    for (uint32_t i = 0; each->series != sum && i < each->series->examples_ns.count; i++)
      has_memory &= LAP_APPEND(sum->examples_ns, each->series->examples_ns.items[i]) != 0;
  }
  sum->batches = all;
  return has_memory;
}

static bool add_up(lap_comparison *comparison, family members) {
  const lap_series *first = members.items->series;
  lap_comparison_row *row = lap_comparison_add_row(comparison, first->kind, first->side);
  if (!row) return false;
  lap_name_pattern(&row->name, members.items->name);
  const lap_per per = comparison->runs->per;
  for (uint32_t at = 0; at < members.count; at += run_at(members, at).count) {
    const family own = run_at(members, at);
    lap_series *sum = own.items->series;
    if (per != LAP_PER_FRAME && !join_calls(own, sum, per == LAP_PER_CALL)) return false;
    for (uint32_t i = 1; i < own.count; i++) {
      if (per == LAP_PER_FRAME) lap_series_add_frames(sum, own.items[i].series);
      sum->calls += own.items[i].series->calls;
    }
    row->series[own.items->run] = sum;
  }
  return !row->name.failed;
}

// Passes keep their order from build to build, and so do ids that count up. Addresses do not.
static bool goes_by_number(const member *first) {
  lap_text pattern = {0};
  lap_name_pattern(&pattern, first->name);
  size_t letter_count = 0;
  for (size_t i = 0; i < first->name.size; i++)
    letter_count += !lap_is_digit(first->name.data[i]) && first->name.data[i] != '#';
  for (size_t i = 0; i < pattern.size; i++) letter_count -= pattern.data[i] != '#';
  lap_text_free(&pattern);
  return !letter_count &&
         !(first->series->kind == LAP_SERIES_PART && first->series->side == LAP_SIDE_GPU);
}

static bool match_family(lap_comparison *comparison, family members) {
  uint32_t most = 0, least = UINT32_MAX, name_count = 0;
  for (uint32_t at = 0; at < members.count; at += run_at(members, at).count) {
    most = LAP_MAX(most, run_at(members, at).count);
    least = LAP_MIN(least, run_at(members, at).count);
  }
  if (most > MOST_APART) return add_up(comparison, members);
  qsort(members.items, members.count, sizeof(member), by_name_and_run);
  for (uint32_t at = 0; at < members.count; at += namesake_count(members, at)) name_count++;
  bool has_memory = true;
  if (name_count == most) { // one run has all the names, so the numbers are no ids
    for (uint32_t at = 0; at < members.count; at += namesake_count(members, at))
      has_memory =
          has_memory && add_row(comparison, &members.items[at], namesake_count(members, at), 1);
    return has_memory;
  }
  qsort(members.items, members.count, sizeof(member),
        goes_by_number(members.items) ? by_run_and_name : by_family_run_and_appearance);
  if (least != most) return add_up(comparison, members);
  for (uint32_t rank = 0; rank < most; rank++)
    has_memory =
        has_memory && add_row(comparison, &members.items[rank], members.count / most, most);
  return has_memory;
}

static lap_string_id family_of(lap_strings *families, lap_text *key, const lap_series *series,
                               lap_str name) {
  // A function's name holds no id, but that of a bundled file may.
  if (series->kind == LAP_SERIES_FUNCTION && !lap_str_starts_with(name, "(anonymous)"))
    lap_text_set(key, name);
  else
    lap_name_pattern(key, name);
  lap_text_printf(key, "%d%d", series->kind, series->side);
  return lap_strings_intern(families, lap_text_view(key));
}

bool lap_match_rows(lap_comparison *comparison) {
  lap_strings families = {0};
  lap_text key = {0};
  LAP_ARRAY(member) all = {0};
  bool has_memory = true;
  for (uint32_t run = 0; run < comparison->run_count; run++)
    LAP_EACH (lap_series, series, comparison->runs[run].series) {
      const lap_str name = lap_strings_get(&comparison->runs[run].names, series->name);
      if (!isnan(lap_batches_value(&series->batches)))
        has_memory &= LAP_APPEND(all, (member){family_of(&families, &key, series, name), run, name,
                                               series}) != 0;
    }
  has_memory &= !families.failed && !key.failed;
  if (all.count) qsort(all.items, all.count, sizeof(member), by_family_run_and_appearance);
  for (uint32_t first = 0, end = 0; has_memory && first < all.count; first = end) {
    while (end < all.count && all.items[end].family == all.items[first].family) end++;
    has_memory = match_family(comparison, (family){all.items + first, end - first});
  }
  free(all.items);
  lap_strings_free(&families);
  lap_text_free(&key);
  return has_memory;
}
