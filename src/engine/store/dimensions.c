// The dense keys that sites and lanes stand for, and their labels.
#include "base/decimal.h"
#include "base/words.h"
#include "engine/store/store.h"

static bool index_sites(lap_trace *trace, lap_dimension by) {
  lap_dimension_table *table = &trace->dimensions[by];
  uint32_t *keys_plus_1 = calloc((size_t)trace->strings.entries.count + 1, sizeof *keys_plus_1);
  table->map = calloc((size_t)trace->sites.count + 1, sizeof *table->map);
  table->strings = calloc((size_t)trace->sites.count + 1, sizeof *table->strings);
  const bool has_memory = keys_plus_1 && table->map && table->strings;
  for (uint32_t site = 0; has_memory && site < trace->sites.count; site++) {
    const uint32_t string = trace->sites.items[site].strings[by];
    if (!keys_plus_1[string]) {
      table->strings[table->key_count++] = string;
      keys_plus_1[string] = table->key_count;
    }
    table->map[site] = keys_plus_1[string] - 1;
  }
  free(keys_plus_1);
  return has_memory;
}

bool lap_trace_index_dimensions(lap_trace *trace) {
  lap_dimension_table *tables = trace->dimensions;
  for (int by = 0; by < LAP_SITE_DIMENSIONS; by++)
    if (!index_sites(trace, (lap_dimension)by)) return false;
  for (int by = LAP_BY_DEPTH; by <= LAP_BY_PROCESS; by++) {
    tables[by].map = calloc((size_t)trace->lanes.count + 1, sizeof *tables[by].map);
    if (!tables[by].map) return false;
  }
  tables[LAP_BY_LANE].key_count = trace->lanes.count;
  tables[LAP_BY_THREAD].key_count = trace->threads.count;
  tables[LAP_BY_PROCESS].key_count = trace->processes.count;
  for (uint32_t i = 0; i < trace->lanes.count; i++) {
    const lap_lane *lane = &trace->lanes.items[i];
    tables[LAP_BY_DEPTH].map[i] = lane->depth;
    tables[LAP_BY_DEPTH].key_count = LAP_MAX(tables[LAP_BY_DEPTH].key_count, lane->depth + 1);
    tables[LAP_BY_THREAD].map[i] = lane->thread;
    tables[LAP_BY_PROCESS].map[i] = trace->threads.items[lane->thread].process;
  }
  return true;
}

uint32_t lap_trace_key_count(const lap_trace *trace, lap_dimension dimension) {
  return (unsigned)dimension < LAP_DIMENSION_COUNT ? trace->dimensions[dimension].key_count : 0;
}

lap_keys lap_trace_keys(const lap_trace *trace, lap_dimension dimension) {
  if ((unsigned)dimension >= LAP_DIMENSION_COUNT) return (lap_keys){.field = LAP_FIELD_COUNT};
  const bool is_of_sites = dimension < LAP_BY_LANE;
  return (lap_keys){.field = is_of_sites ? LAP_FIELD_SITE : LAP_FIELD_LANE,
                    .map = trace->dimensions[dimension].map,
                    .map_count = is_of_sites ? trace->sites.count : trace->lanes.count};
}

static const lap_owner *owner_of(const lap_trace *trace, lap_dimension dimension, uint32_t key) {
  if (dimension == LAP_BY_THREAD) return &trace->threads.items[key];
  return dimension == LAP_BY_PROCESS ? &trace->processes.items[key] : NULL;
}

static void put_ids(const lap_trace *trace, lap_dimension dimension, const lap_owner *owner,
                    lap_text *out) {
  if (dimension == LAP_BY_THREAD) {
    lap_text_append(out, lap_texts_get(&trace->strings, trace->processes.items[owner->process].id));
    lap_text_put_char(out, '/');
  }
  lap_text_append(out, lap_texts_get(&trace->strings, owner->id));
}

void lap_trace_put_label(const lap_trace *trace, lap_dimension dimension, uint32_t key,
                         lap_text *out) {
  if (key >= lap_trace_key_count(trace, dimension)) return;
  const lap_owner *owner = owner_of(trace, dimension, key);
  if (owner) {
    lap_text_append(out, lap_texts_get(&trace->strings, owner->name));
    if (owner->name) lap_text_put(out, " (");
    put_ids(trace, dimension, owner, out);
    if (owner->name) lap_text_put_char(out, ')');
  } else if (dimension == LAP_BY_LANE) {
    const lap_lane *lane = &trace->lanes.items[key];
    lap_trace_put_label(trace, LAP_BY_THREAD, lane->thread, out);
    if (lane->tier) lap_text_printf(out, " tier %u", lane->tier);
    lap_text_printf(out, " depth %u", lane->depth);
  } else if (dimension == LAP_BY_DEPTH) {
    lap_decimal_append(out, key, 0);
  } else {
    lap_text_append(out, lap_texts_get(&trace->strings, trace->dimensions[dimension].strings[key]));
  }
}

size_t lap_trace_key_label(const lap_trace *trace, lap_dimension dimension, uint32_t key,
                           char *label, size_t capacity) {
  lap_text text = {0};
  lap_trace_put_label(trace, dimension, key, &text);
  const size_t size = text.size;
  if (capacity) {
    const size_t kept = LAP_MIN(size, capacity - 1);
    memcpy(label, lap_text_c_string(&text), kept);
    label[kept] = '\0';
  }
  lap_text_free(&text);
  return size;
}

static bool names_key(const lap_trace *trace, lap_dimension dimension, uint32_t key, lap_str text,
                      lap_text *scratch) {
  lap_text_clear(scratch);
  lap_trace_put_label(trace, dimension, key, scratch);
  if (lap_str_equal(text, lap_text_view(scratch))) return true;
  const lap_owner *owner = owner_of(trace, dimension, key);
  if (!owner) return false;
  lap_text_clear(scratch);
  put_ids(trace, dimension, owner, scratch);
  // A process also goes by its name without its labels: "python" for "python [GPU 0]".
  const lap_str name = lap_texts_get(&trace->strings, owner->name);
  const size_t unlabelled_size = dimension == LAP_BY_PROCESS ? lap_str_find(name, " [") : name.size;
  return lap_str_equal(text, lap_text_view(scratch)) ||
         lap_str_equal(text, lap_texts_get(&trace->strings, owner->id)) ||
         (name.size && (lap_str_equal(text, name) ||
                        lap_str_equal(text, (lap_str){name.data, unlabelled_size})));
}

uint32_t lap_trace_find_keys(const lap_trace *trace, lap_dimension dimension, const char *text,
                             uint8_t *allowed) {
  lap_text scratch = {0};
  uint32_t found = 0;
  for (uint32_t key = 0; key < lap_trace_key_count(trace, dimension); key++) {
    if (!names_key(trace, dimension, key, lap_str_of(text), &scratch)) continue;
    allowed[key] = 1;
    found++;
  }
  lap_text_free(&scratch);
  return found;
}
