#include "engine/import/chrome/events.h"

static void place(lap_pair_table *table, lap_pair_slot slot) {
  size_t at = (size_t)slot.hash & table->mask;
  while (table->slots[at].pair) at = (at + 1) & table->mask;
  table->slots[at] = slot;
}

// The table is kept sparse, since every second probe is a mispredicted branch.
static bool make_room(lap_pair_table *table) {
  if (table->count < table->mask / (table->mask < 1 << 16 ? 8 : 2)) return true;
  lap_pair_slot *old = table->slots;
  const size_t old_size = old ? table->mask + 1 : 0, size = old ? old_size * 2 : 256;
  lap_pair_slot *slots = calloc(size, sizeof *slots);
  if (!slots) return false;
  table->slots = slots;
  table->mask = size - 1;
  table->size_bytes += (size - old_size) * sizeof *slots;
  for (size_t i = 0; i < old_size; i++)
    if (old[i].pair) place(table, old[i]);
  free(old);
  return true;
}

lap_pair *lap_pair_add(lap_pair_table *table, uint64_t hash, lap_str first, lap_str second) {
  const size_t size = sizeof(lap_pair) + lap_pair_room(first.size) + lap_pair_room(second.size);
  lap_pair *pair = make_room(table) ? calloc(1, size) : NULL;
  if (!pair) return NULL;
  pair->sizes[0] = (uint32_t)first.size;
  pair->sizes[1] = (uint32_t)second.size;
  memcpy(pair->text, first.data, first.size);
  memcpy(pair->text + lap_pair_room(first.size), second.data, second.size);
  place(table, (lap_pair_slot){hash, pair});
  table->count++;
  table->size_bytes += size;
  return pair;
}

void lap_pair_table_free(lap_pair_table *table) {
  for (size_t i = 0; table->slots && i <= table->mask; i++) free(table->slots[i].pair);
  free(table->slots);
}
