// pprof's profile.proto, as Go, gperftools and pprof-rs write it.
#include "engine/import/contents.h"
#include "engine/import/profiles/samples.h"
#include "engine/import/protobuf.h"

enum {
  SAMPLE_TYPE = 1,
  SAMPLE,
  MAPPING,
  LOCATION,
  FUNCTION,
  STRING,
  PERIOD_TYPE = 11,
  COMMENT = 13,
  DEFAULT_TYPE,
  LAST_FIELD
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum { ID = 1, MAPPING_FILE = 5 };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE };

typedef struct {
  uint32_t first, count; // in `calls`, from the innermost
} location;

typedef struct {
  lap_builder *builder;
  LAP_ARRAY(lap_str) strings, types, records;
  LAP_ARRAY(location) locations;
  LAP_ARRAY(lap_stack_frame) calls;
  LAP_ARRAY(uint32_t) path;
  lap_index index; // by field and id: an index into `locations` for a location, else into `records`
  lap_text scratch;
  uint32_t weight_column, count_column;
  int scale;
  uint64_t unknown_stacks;
} joining;

static bool starts(lap_head head) {
  bool has_type = false, has_other = false;
  lap_proto field = lap_proto_of(head.bytes);
  while (lap_proto_next_cut(&field)) {
    const bool is_bytes = field.number <= STRING || field.number == PERIOD_TYPE;
    if (field.number > LAST_FIELD ||
        (field.number != COMMENT && field.wire != (is_bytes ? LAP_WIRE_BYTES : LAP_WIRE_VARINT)))
      return false;
    has_other |= field.number != SAMPLE_TYPE;
    if (field.number != SAMPLE_TYPE && field.number != PERIOD_TYPE) continue;
    has_type = true;
    LAP_EACH_FIELD(part, field.bytes)
    if (part.wire != LAP_WIRE_VARINT || part.number > TYPE_UNIT + 1) return false;
  }
  return head.is_binary && has_other && (has_type || !head.is_whole) &&
         (!field.is_damaged || field.at == field.end);
}

static lap_str text_at(const joining *work, lap_str message, uint32_t number) {
  const uint64_t index = lap_proto_get(message, number).value;
  return index < work->strings.count ? work->strings.items[index] : LAP_STR("");
}

static uint64_t key_of(uint32_t table, uint64_t id) {
  return lap_hash_mix(lap_hash_mix(0, table), id);
}

static void enter(joining *work, const lap_proto *field, uint32_t index) {
  const uint64_t key = key_of(field->number, lap_proto_get(field->bytes, ID).value);
  uint32_t known;
  if (!lap_index_find(&work->index, key, &known) &&
      lap_builder_charge(work->builder, 4 * sizeof(lap_index_slot)))
    lap_builder_check(work->builder, lap_index_add(&work->index, key, index));
}

static lap_str record_of(const joining *work, uint32_t table, uint64_t id) {
  uint32_t index;
  return lap_index_find(&work->index, key_of(table, id), &index) && index < work->records.count
             ? work->records.items[index]
             : LAP_STR("");
}

static void add_call(joining *work, lap_str name, lap_str file, uint64_t line) {
  lap_builder *builder = work->builder;
  lap_function function = {.name = lap_builder_string(builder, name)};
  function.file = lap_builder_string(builder, file);
  const lap_stack_frame call = {0, lap_function_site(builder, function),
                                line < INT32_MAX ? (uint32_t)line : 0};
  (void)LAP_BUILDER_KEEP(builder, work->calls, call);
}

// A location has a line for each function that was inlined there, or none if it has no symbols.
static void add_location(joining *work, const lap_proto *field) {
  const uint32_t first = work->calls.count;
  LAP_EACH_FIELD(line, field->bytes) {
    if (line.number != LOCATION_LINE) continue;
    const lap_str function =
        record_of(work, FUNCTION, lap_proto_get(line.bytes, LINE_FUNCTION).value);
    const lap_str name = text_at(work, function, FUNCTION_NAME);
    // A function is known by its first line. The line that was running would split it.
    add_call(work, name.size ? name : text_at(work, function, FUNCTION_SYSTEM_NAME),
             text_at(work, function, FUNCTION_FILE),
             lap_proto_get(function, FUNCTION_START_LINE).value);
  }
  if (work->calls.count == first) {
    lap_text_truncate(&work->scratch, 0);
    lap_text_printf(&work->scratch, "0x%llx",
                    (unsigned long long)lap_proto_get(field->bytes, LOCATION_ADDRESS).value);
    const lap_str mapping =
        record_of(work, MAPPING, lap_proto_get(field->bytes, LOCATION_MAPPING).value);
    add_call(work, lap_text_view(&work->scratch), text_at(work, mapping, MAPPING_FILE), 0);
  }
  if (LAP_BUILDER_KEEP(work->builder, work->locations,
                       (location){first, work->calls.count - first}))
    enter(work, field, work->locations.count - 1);
}

// The weight is the default type of sample, or else the last, as in pprof itself.
static void choose_columns(joining *work, lap_str profile) {
  const lap_str wanted = text_at(work, profile, DEFAULT_TYPE);
  work->weight_column = work->types.count - 1;
  work->count_column = UINT32_MAX;
  for (uint32_t i = 0; i < work->types.count; i++) {
    const lap_str name = text_at(work, work->types.items[i], TYPE_NAME);
    if (wanted.size && lap_str_equal(name, wanted)) work->weight_column = i;
    if (lap_str_is(name, "samples") || lap_str_is(name, "sample") ||
        lap_str_is(name, "contentions"))
      work->count_column = i;
  }
  const lap_str type = work->types.items[work->weight_column];
  const lap_unit unit = lap_unit_named(text_at(work, type, TYPE_UNIT), &work->scale);
  if (unit == LAP_UNIT_COUNT && work->count_column == UINT32_MAX)
    work->count_column = work->weight_column;
  lap_trace_drop_timeline(work->builder->trace, unit);
  lap_warn(&work->builder->trace->warnings, "unread_sample_types",
           work->types.count > 1U + (work->count_column < work->types.count &&
                                     work->count_column != work->weight_column),
           "The weights are the profile's %.*s. Its other types of sample were not read.",
           LAP_STR_ARGS(text_at(work, type, TYPE_NAME)));
}

static uint32_t labels_of(joining *work, lap_str sample) {
  if (!work->builder->keeps_arguments || !lap_proto_get(sample, SAMPLE_LABEL).number) return 0;
  lap_json_writer json = {.out = &work->scratch};
  lap_text_truncate(json.out, 0);
  lap_json_open_object(&json, NULL);
  LAP_EACH_FIELD(label, sample) {
    if (label.number != SAMPLE_LABEL || json.out->size > work->builder->room_bytes) continue;
    lap_json_put_key(&json, text_at(work, label.bytes, LABEL_KEY));
    if (lap_proto_get(label.bytes, LABEL_TEXT).value)
      lap_json_put_str(&json, NULL, text_at(work, label.bytes, LABEL_TEXT));
    else
      lap_json_put_int(&json, NULL, (int64_t)lap_proto_get(label.bytes, LABEL_NUMBER).value);
  }
  lap_json_close_object(&json);
  return lap_builder_arguments(work->builder, lap_text_view(json.out));
}

static void add_sample(joining *work, lap_samples *samples, lap_str message) {
  lap_builder *builder = work->builder;
  lap_weighted_sample sample = {.thread = lap_only_thread(builder), .start_ns = LAP_UNKNOWN_NS};
  uint32_t column = 0, index;
  LAP_EACH_REPEATED(item, message, SAMPLE_VALUES, LAP_WIRE_VARINT) {
    if (column == work->count_column) sample.count = (int64_t)item.value;
    if (column++ == work->weight_column) sample.weight = (int64_t)item.value;
  }
  for (int i = 0; i < work->scale; i++)
    if (__builtin_mul_overflow(sample.weight, 10, &sample.weight)) sample.weight = INT64_MAX;
  if (!sample.weight) return;
  work->path.count = 0;
  LAP_EACH_REPEATED(item, message, SAMPLE_LOCATIONS, LAP_WIRE_VARINT) {
    if (!lap_index_find(&work->index, key_of(LOCATION, item.value), &index) ||
        index >= work->locations.count) {
      work->unknown_stacks++;
      return;
    }
    if (!lap_builder_check(builder, LAP_APPEND(work->path, index))) return;
  }
  while (work->path.count && !builder->failed) {
    const location place = work->locations.items[work->path.items[--work->path.count]];
    for (uint32_t i = place.count; i-- > 0;) {
      const lap_stack_frame call = work->calls.items[place.first + i];
      sample.stack =
          lap_builder_stack(builder, (lap_stack_frame){sample.stack, call.site, call.line});
    }
  }
  sample.arguments = labels_of(work, message);
  lap_samples_add(samples, sample);
}

static void read_profile(joining *work, const lap_reading *reading, lap_str profile) {
  lap_builder *builder = work->builder;
  lap_proto field = lap_proto_of(profile);
  while (lap_proto_next(&field) && !builder->failed) {
    if (field.number == STRING) (void)LAP_BUILDER_KEEP(builder, work->strings, field.bytes);
    if (field.number == SAMPLE_TYPE) (void)LAP_BUILDER_KEEP(builder, work->types, field.bytes);
    if ((field.number == FUNCTION || field.number == MAPPING) &&
        LAP_BUILDER_KEEP(builder, work->records, field.bytes))
      enter(work, &field, work->records.count - 1);
  }
  if (field.is_damaged || !work->types.count || !work->strings.count) {
    lap_cursor_stop(
        reading->cursor, LAP_STOP_DAMAGED, (uint64_t)(field.at - profile.data),
        "this pprof profile is cut short, and cannot be read without its table of names");
    return;
  }
  choose_columns(work, profile);
  LAP_EACH_FIELD(each, profile)
  if (each.number == LOCATION && !builder->failed) add_location(work, &each);
  lap_samples samples = {.builder = builder};
  LAP_EACH_FIELD(each, profile)
  if (each.number == SAMPLE && !builder->failed) add_sample(work, &samples, each.bytes);
  lap_samples_finish(&samples);
  lap_warn(&builder->trace->warnings, "unknown_stack", work->unknown_stacks,
           "A sample names a location that the file does not have, and was skipped.");
}

static void read_pprof(const lap_reading *reading) {
  joining work = {.builder = reading->builder};
  lap_text bytes = {0};
  if (lap_read_all(reading, &bytes)) read_profile(&work, reading, lap_text_view(&bytes));
  lap_builder_check(work.builder, !work.scratch.failed);
  LAP_RELEASE(work.strings);
  LAP_RELEASE(work.types);
  LAP_RELEASE(work.records);
  LAP_RELEASE(work.locations);
  LAP_RELEASE(work.calls);
  LAP_RELEASE(work.path);
  lap_index_free(&work.index);
  lap_text_free(&work.scratch);
  lap_text_free(&bytes);
}

const lap_format lap_pprof_format = {"a pprof profile", .starts = starts, .read = read_pprof};
