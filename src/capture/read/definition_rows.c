// Decodes the `run` and `segment` rows, and the readings of the viewports that a segment defines.
// Other programs write these too, and the format leaves some key names open. So those keys are
// found by the words that they contain: see "Logs of other writers" in docs/capture-format.md.
#include "base/decimal.h"
#include "capture/read/values.h"

static int lower(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// `word` is in lower case. The source of a key has its quotes, so `id"` finds an ending.
static bool contains(lap_str text, const char *word) {
  const size_t size = strlen(word);
  for (size_t start = 0; start + size <= text.size; start++) {
    size_t same = 0;
    while (same < size && lower(text.data[start + same]) == word[same]) same++;
    if (same == size) return true;
  }
  return false;
}

static bool is_scalar(lap_json_value value) {
  return value.type == LAP_JSON_NUMBER || value.type == LAP_JSON_STRING;
}

static bool is_text(lap_json_value value) {
  return value.type == LAP_JSON_STRING && value.source.size > 2;
}

static bool is_pair(lap_json_value value) {
  return value.type == LAP_JSON_ARRAY || value.type == LAP_JSON_OBJECT ||
         value.type == LAP_JSON_STRING;
}

// The member that fits, and whose key contains the earliest of the NULL-terminated `words`.
static lap_json_value find_member(lap_json_value object, const char *const *words,
                                  bool (*fits)(lap_json_value)) {
  lap_json_value found = {0};
  size_t best = SIZE_MAX;
  lap_json_iterator members = lap_json_members(object);
  for (lap_json_value key, value; best && lap_json_next_member(&members, &key, &value);) {
    for (size_t rank = 0; rank < best && words[rank] && fits(value); rank++) {
      if (!contains(key.source, words[rank])) continue;
      best = rank;
      found = value;
    }
  }
  return found;
}

#define FIND(object, fits, ...) find_member(object, (const char *const[]){__VA_ARGS__, NULL}, fits)

void lap_decode_adapter(lap_decoder *decoder, lap_json_value adapter) {
  lap_text name = {0};
  lap_text_append(&name, lap_decode_scalar(decoder, lap_json_get(adapter, "description")));
  if (!name.size) {
    lap_text_append(&name, lap_decode_scalar(decoder, lap_json_get(adapter, "vendor")));
    const lap_str architecture = lap_decode_scalar(decoder, lap_json_get(adapter, "architecture"));
    if (name.size && architecture.size) lap_text_put_char(&name, ' ');
    lap_text_append(&name, architecture);
  }
  decoder->failed |= name.failed;
  decoder->row.adapter.name = lap_strings_intern(decoder->names, lap_text_view(&name));
  decoder->row.adapter.is_software = lap_json_is_true(lap_json_get(adapter, "software"));
  lap_text_free(&name);
}

void lap_decode_run(lap_decoder *decoder, lap_json_value json) {
  lap_capture_row *row = &decoder->row;
  decoder->run_count++;
  decoder->run_budget_ns = lap_decode_duration_ns(lap_json_get(json, "budget_ms"), 6);
  row->run.target = lap_decode_name_at(decoder, json, "target");
  row->run.started_utc = lap_decode_name_at(decoder, json, "started_utc");
  row->run.detail = lap_decode_name_at(decoder, json, "detail");
  row->run.browser = lap_decode_name_at(decoder, json, "browser");
  row->run.renderer =
      lap_decode_name(decoder, FIND(json, is_text, "\"renderer\"", "rendering_method"));
  lap_decode_adapter(decoder, lap_json_get(json, "adapter"));
  if (row->adapter.name) return;

  // A game has no adapter object, and gives only its GPU's name.
  row->adapter.name = lap_decode_name(
      decoder, FIND(json, is_text, "\"gpu\"", "gpu_name", "adapter_name", "adapter\"", "gpu"));
  const lap_str name = lap_strings_get(decoder->names, row->adapter.name);
  row->adapter.is_software |= contains(name, "llvmpipe") || contains(name, "swiftshader");
}

// Ids are compared as text, which holds any 64-bit number exactly. Godot writes 7 as 7.0.
lap_string_id lap_decode_id(lap_decoder *decoder, lap_json_value id) {
  lap_str text = lap_decode_scalar(decoder, id);
  if (text.size > 2 && memcmp(text.data + text.size - 2, ".0", 2) == 0) text.size -= 2;
  return lap_strings_intern(decoder->names, text);
}

// Looks up the entry with this owner and id. If there is none, the caller must add it at `*index`.
static bool is_new(lap_decoder *decoder, lap_index *known, uint32_t owner, lap_string_id id,
                   uint32_t *index) {
  const uint64_t key = lap_hash_mix(0, (uint64_t)owner << 32 | id);
  if (lap_index_find(known, key, index)) return false;
  decoder->failed |= !lap_index_add(known, key, *index);
  return true;
}

uint32_t lap_segment_index(lap_decoder *decoder, lap_string_id id) {
  lap_segment_info segment = {.run = decoder->run_count, .label = id};
  uint32_t index = decoder->segments->count;
  if (!is_new(decoder, &decoder->segment_index, segment.run, segment.label, &index)) return index;
  if (!lap_decimal_parse(lap_strings_get(decoder->names, segment.label), 0, &segment.id))
    segment.id = 0;
  LAP_DECODER_KEEP(decoder, *decoder->segments, segment);
  return index;
}

uint32_t lap_viewport_index(lap_decoder *decoder, uint32_t segment, lap_string_id id) {
  const lap_viewport_totals viewport = {.segment = segment, .id = id};
  uint32_t index = decoder->viewports->count;
  if (is_new(decoder, &decoder->viewport_index, viewport.segment, viewport.id, &index))
    LAP_DECODER_KEEP(decoder, *decoder->viewports, viewport);
  return index;
}

int64_t lap_decode_thread_id(lap_decoder *decoder, lap_json_value id) {
  const int64_t number = lap_json_scaled(id, 0, -1);
  return number >= 0 ? number : -(int64_t)lap_decode_name(decoder, id);
}

static lap_json_value viewport_id_in(lap_json_value object) {
  return FIND(object, is_scalar, "\"viewport_id\"", "\"instance_id\"", "\"id\"", "\"viewport\"",
              "id\"");
}

static void define_viewport(lap_decoder *decoder, lap_json_value id, lap_json_value definition) {
  const lap_json_value name =
      definition.type == LAP_JSON_STRING ? definition : FIND(definition, is_text, "path", "name");
  if (!id.type || !name.type) return;
  const uint32_t index = lap_decode_viewport_id(decoder, id);
  if (!decoder->failed) decoder->viewports->items[index].name = lap_decode_name(decoder, name);
}

void lap_decode_segment(lap_decoder *decoder, lap_json_value json) {
  lap_capture_row *row = &decoder->row;
  row->segment = lap_decode_segment_id(
      decoder, FIND(json, is_scalar, "\"segment\"", "\"segment_id\"", "\"id\"", "id\""));
  if (decoder->failed) return;
  lap_segment_info *segment = &decoder->segments->items[row->segment];
  segment->context = lap_decode_name_at(decoder, json, "context");
  segment->url = lap_decode_name_at(decoder, json, "url");
  segment->scene = lap_decode_name(decoder, FIND(json, is_text, "scene"));

  row->threads.count = 0;
  LAP_JSON_EACH_MEMBER (key, list, json) {
    LAP_JSON_EACH_ITEM (item, list) {
      if (lap_json_is(key, "threads"))
        LAP_DECODER_KEEP(
            decoder, row->threads,
            (lap_thread_definition){lap_decode_thread_id(decoder, lap_json_get(item, "thread")),
                                    lap_decode_name_at(decoder, item, "name")});
      else
        define_viewport(decoder, viewport_id_in(item), item);
    }
    LAP_JSON_EACH_MEMBER (id, definition, list) {
      const lap_json_value inner_id = viewport_id_in(definition);
      define_viewport(decoder, inner_id.type ? inner_id : id, definition);
    }
  }
}

// Takes the first two runs of digits, which covers [640, 480], {"x": 640, "y": 480} and "(640,
// 480)".
static void decode_size(lap_str text, lap_viewport_reading *reading) {
  uint32_t *const sides[] = {&reading->width, &reading->height};
  const char *at = text.data, *const end = at + text.size;
  for (size_t i = 0; i < LAP_COUNT_OF(sides); i++) {
    while (at < end && !lap_is_digit(*at)) at++;
    const char *start = at;
    while (at < end && (lap_is_digit(*at) || *at == '.')) at++;
    *sides[i] =
        lap_decode_count((lap_json_value){LAP_JSON_NUMBER, {start, (size_t)(at - start)}}, 0);
  }
}

static void decode_reading(lap_decoder *decoder, lap_json_value id, lap_json_value pass) {
  enum { WIDTH, HEIGHT, REQUESTED, CPU, GPU, KEY_COUNT };
  static const char *const KEYS[KEY_COUNT] = {"width", "height", "draw_requested", "cpu", "gpu"};
  if (pass.type != LAP_JSON_OBJECT) return;
  lap_json_value values[KEY_COUNT];
  lap_json_get_many(pass, KEYS, KEY_COUNT, values);
  lap_viewport_reading reading = {
      .viewport_id = lap_decode_id(decoder, id),
      .cpu_ns = lap_decode_duration_ns(lap_json_get(values[CPU], "ms"), 6),
      .gpu_ns = lap_decode_duration_ns(lap_json_get(values[GPU], "ms"), 6),
      .width = lap_decode_count(values[WIDTH], 0),
      .height = lap_decode_count(values[HEIGHT], 0),
      .draw_requested = lap_json_is_true(values[REQUESTED])};
  const lap_json_value size = values[WIDTH].type
                                  ? (lap_json_value){0}
                                  : FIND(pass, is_pair, "size", "dimension", "resolution");
  if (size.type) decode_size(size.source, &reading);
  LAP_DECODER_KEEP(decoder, decoder->row.frame.observations, reading);
}

void lap_decode_readings(lap_decoder *decoder, lap_json_value render_passes) {
  LAP_JSON_EACH_ITEM (pass, render_passes) decode_reading(decoder, viewport_id_in(pass), pass);
  LAP_JSON_EACH_MEMBER (id, pass, render_passes) decode_reading(decoder, id, pass);
}

int64_t lap_decode_frames_written(lap_json_value row) {
  return lap_json_scaled(FIND(row, is_scalar, "\"frames\"", "frame_count", "frames"), 0, 0);
}
