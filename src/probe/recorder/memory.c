// Estimates the memory of live buffers and textures, by label. Drivers pad and compress, so the
// true figures differ.
#include "base/name_pattern.h"
#include "probe/recorder/labels.h"
#include "probe/recorder/state.h"

enum { MOST_GROUPS = 1024, LISTED_GROUPS = 12 };
#define LEAST_LISTING_INTERVAL_NS (250 * LAP_MS_NS)
#define MOST_LISTING_INTERVAL_NS (30 * LAP_SECOND_NS)

lap_string_id lap_resource_name(lap_recorder *recorder, lap_str label, bool is_texture) {
  label = lap_label_meaning(label);
  return lap_recorder_name(recorder, label.size   ? label
                                     : is_texture ? LAP_STR("texture")
                                                  : LAP_STR("buffer"));
}

// Labels that differ only in their numbers have one key.
static uint32_t key_of(lap_str label, bool is_texture) {
  uint32_t key = is_texture;
  for (size_t i = 0; i < label.size; i++)
    if (!lap_is_digit(label.data[i])) key = (key + (unsigned char)label.data[i]) * 0x9E3779B1U;
  return key;
}

static uint32_t add_to_group(lap_memory *memory, uint32_t key, lap_str label, lap_memory_kind kind,
                             double bytes) {
  uint32_t index = 0;
  while (index < memory->groups.count && memory->groups.items[index].key != key) index++;
  memory->bytes += bytes;
  memory->has_changed = true;
  if (index == memory->groups.count && !LAP_APPEND(memory->groups, (lap_live_group){0}))
    return UINT32_MAX;
  lap_live_group *group = &memory->groups.items[index];
  if (!group->count++)
    lap_text_set(&group->label, label);
  else if (!lap_str_equal(label, lap_text_view(&group->label)))
    lap_name_pattern(&group->label, label);
  group->key = key;
  group->kind = kind;
  group->bytes += bytes;
  return index;
}

uint32_t lap_resource_add(lap_recorder *recorder, lap_str label, bool is_texture, double bytes) {
  lap_memory *memory = &recorder->memory;
  label = memory->groups.count < MOST_GROUPS ? lap_label_meaning(label) : LAP_STR("(others)");
  return add_to_group(memory, key_of(label, is_texture), label,
                      is_texture ? LAP_MEMORY_TEXTURE : LAP_MEMORY_BUFFER, bytes);
}

uint32_t lap_heap_add(lap_recorder *recorder, lap_str heap, double bytes) {
  return add_to_group(&recorder->memory, (uint32_t)lap_hash_bytes(heap.data, heap.size), heap,
                      LAP_MEMORY_HEAP, bytes);
}

void lap_resource_remove(lap_recorder *recorder, uint32_t group, double bytes) {
  lap_memory *memory = &recorder->memory;
  memory->bytes -= bytes;
  memory->has_changed = true;
  if (group >= memory->groups.count) return;
  memory->groups.items[group].count--;
  memory->groups.items[group].bytes -= bytes;
}

// Lists come often at first, so that a short run shows a leak, and then rarely.
static bool is_listing_due(const lap_recorder *recorder, const lap_frame *frame, bool is_last) {
  const lap_memory *memory = &recorder->memory;
  const int64_t interval_ns = LAP_MIN(LAP_MAX(frame->index * LAP_MS_NS, LEAST_LISTING_INTERVAL_NS),
                                      MOST_LISTING_INTERVAL_NS);
  return !frame->index ||
         (memory->has_changed && (is_last || frame->end_ns - memory->listed_ns > interval_ns));
}

void lap_memory_list(lap_recorder *recorder, lap_frame *frame, bool is_last) {
  lap_memory *memory = &recorder->memory;
  if (!is_listing_due(recorder, frame, is_last)) return;
  memory->has_changed = false;
  memory->listed_ns = frame->end_ns;
  for (const lap_live_group *last = NULL; frame->resources.count < LISTED_GROUPS;) {
    const lap_live_group *next = NULL;
    LAP_EACH (const lap_live_group, group, memory->groups)
      if (group->count && (!next || group->bytes > next->bytes) &&
          (!last || group->bytes < last->bytes || (group->bytes == last->bytes && group > last)))
        next = group;
    last = next;
    if (!next ||
        !LAP_APPEND(frame->resources,
                    (lap_resource_group){lap_recorder_name(recorder, lap_text_view(&next->label)),
                                         next->kind == LAP_MEMORY_TEXTURE,
                                         next->kind == LAP_MEMORY_HEAP, next->count, next->bytes}))
      return;
  }
}

// Takes the next number off `text`, with all that comes before it.
static unsigned take_number(lap_str *text) {
  unsigned number = 0;
  for (; text->size && (!number || lap_is_digit(*text->data)); text->data++, text->size--)
    if (lap_is_digit(*text->data)) number = number * 10 + (unsigned)(*text->data - '0');
  return number;
}

double lap_texel_bytes(lap_str format) {
  static const struct {
    const char *start;
    uint8_t bits;
  } SPECIAL[] = {
      {"bc1", 4},   {"bc4", 4},     {"bc", 8},       {"etc2-rgba", 8},      {"eac-rg", 8},
      {"e", 4},     {"stencil", 8}, {"depth16", 16}, {"depth32float-", 40}, {"depth", 32},
      {"rgb9", 32}, {"rgb10", 32},  {"rg11", 32}};
  for (size_t i = 0; i < LAP_COUNT_OF(SPECIAL); i++)
    if (lap_str_starts_with(format, SPECIAL[i].start)) return SPECIAL[i].bits / 8.0;
  size_t channels = 0;
  while (channels < format.size && !lap_is_digit(format.data[channels])) channels++;
  const bool is_astc = lap_str_starts_with(format, "astc");
  const unsigned first = take_number(&format), block_texels = first * take_number(&format);
  return is_astc && block_texels ? 16.0 / block_texels : (double)(channels * first) / 8;
}

double lap_texel_count(uint32_t width, uint32_t height, uint32_t depth, uint32_t level_count) {
  double count = 0;
  for (uint32_t level = 0; level < LAP_MIN(level_count, 32); level++)
    count += (double)LAP_MAX(width >> level, 1) * LAP_MAX(height >> level, 1) *
             LAP_MAX(depth >> level, 1);
  return count;
}
