#include "probe/recorder/keyed.h"

#include <string.h>

enum { LEAST_PLACES = 64 };

static uint32_t *record_at(const lap_keyed *table, uint32_t place) {
  return (uint32_t *)(table->records + (size_t)place * table->record_bytes);
}

// The record with that key, or the empty one where it would go.
static uint32_t *place_of(const lap_keyed *table, uint32_t key) {
  for (uint32_t place = key;; place++) {
    uint32_t *record = record_at(table, place & (table->places - 1));
    if (!*record || *record == key) return record;
  }
}

void *lap_keyed_find(const lap_keyed *table, uint32_t key) {
  uint32_t *record = table->used ? place_of(table, key) : NULL;
  return record && *record ? record : NULL;
}

static bool grow(lap_keyed *table) {
  if (table->places == table->most_places) lap_keyed_clear(table);
  lap_keyed grown = *table;
  grown.places = LAP_MAX(2 * table->places, LEAST_PLACES);
  grown.records = lap_counted(calloc(grown.places, grown.record_bytes));
  if (!grown.records) return false;
  for (uint32_t place = 0; place < table->places; place++) {
    const uint32_t *record = record_at(table, place);
    if (*record) memcpy(place_of(&grown, *record), record, grown.record_bytes);
  }
  free(table->records);
  *table = grown;
  return true;
}

void *lap_keyed_take(lap_keyed *table, uint32_t key) {
  uint32_t *record = lap_keyed_find(table, key);
  if (record || (2 * table->used >= table->places && !grow(table))) return record;
  record = place_of(table, key);
  *record = key;
  table->used++;
  return record;
}

void lap_keyed_clear(lap_keyed *table) {
  free(table->records);
  table->records = NULL;
  table->places = table->used = 0;
}
