// The frame table as bytes: a run of named sections, most of which hold one column of one array.
// A reader skips sections that it does not know, so a column can be added without a new version.
#include "base/json_value.h"
#include "capture/format.h"
#include "engine/store/frame_table.h"

typedef enum {
  ANY,        // any bits
  UNKNOWABLE, // any number, and LAP_UNKNOWN_NS if the column is missing
  BELOW,      // less than the column's `bound`
  DURATION,
  MAYBE_DURATION, // or LAP_UNKNOWN_NS
  MOMENT,         // or LAP_UNKNOWN_NS
  SUM,            // a double that is not negative
  NAME,
  INDEX, // into the array at `bound`
  RANGE  // of the array at `bound`
} value_kind;

// A line with no `size` starts an array, and the lines after it are its columns.
typedef struct {
  const char *name;
  size_t offset, size;
  value_kind kind;
  uint64_t bound; // for an array: the size of its items
} column;

#define AT(member) offsetof(lap_frame_table, member)
#define ARRAY(member)                                                                              \
  { #member, AT(member), 0, ANY, sizeof *((lap_frame_table *)0)->member.items }
#define COLUMN(name, member, kind, bound)                                                          \
  { name, offsetof(ROW, member), sizeof((ROW *)0)->member, kind, bound }
#define VALUE(member, kind) COLUMN(#member, member, kind, 0)
#define COUNT(member) COLUMN(#member, member, BELOW, MOST_COUNT)
#define FLAG(member) COLUMN(#member, member, BELOW, 2)
#define LINK(member, kind, array) COLUMN(#member, member, kind, AT(array))
// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes no parentheses around a member
#define SIDES(name, member, kind, bound)                                                           \
  COLUMN("gpu_" name, member[LAP_SIDE_GPU], kind, bound),                                          \
      COLUMN("cpu_" name, member[LAP_SIDE_CPU], kind, bound)
// NOLINTEND(bugprone-macro-parentheses)
#define PARTS                                                                                      \
  SIDES("parts", parts, RANGE, AT(parts)),                                                         \
      COLUMN("pass_parts", coarser_parts[LAP_DETAIL_PASS], RANGE, AT(parts)),                      \
      COLUMN("group_parts", coarser_parts[LAP_DETAIL_GROUP], RANGE, AT(parts)),                    \
      COLUMN("dispatch_parts", coarser_parts[LAP_DETAIL_DISPATCH], RANGE, AT(parts))
#define READINGS(name, side)                                                                       \
  COLUMN(name "count", readings[side].count, BELOW, MOST_COUNT),                                   \
      COLUMN(name "sum_ns", readings[side].sum_ns, SUM, 0),                                        \
      COLUMN(name "max_ns", readings[side].max_ns, MAYBE_DURATION, 0),                             \
      COLUMN(name "requested_count", readings[side].requested_count, BELOW, MOST_COUNT),           \
      COLUMN(name "requested_sum_ns", readings[side].requested_sum_ns, SUM, 0)
#define MOST_COUNT (UINT64_C(1) << 36)

// These names are a stored format. If a member is renamed, give its old name with COLUMN.
// clang-format off
static const column COLUMNS[] = {
#define ROW lap_frame_table
  {"run", 0, 0, ANY, 0},
  FLAG(keeps_only_spikes), FLAG(has_scope_starts), FLAG(is_software), COUNT(run_count),
  COUNT(side_file_count), VALUE(target, NAME), VALUE(started_utc, NAME), VALUE(detail, NAME),
  VALUE(adapter, NAME), VALUE(browser, NAME), VALUE(renderer, NAME), COUNT(surface_width),
  COUNT(surface_height), VALUE(clock_step_ns, DURATION), VALUE(alignment_ns, DURATION),
  FLAG(lacks_gpu_starts),
#undef ROW
#define ROW lap_table_frame
  ARRAY(frames),
  VALUE(engine_frame, UNKNOWABLE), VALUE(start_ns, MOMENT), VALUE(frame_ns, DURATION),
  VALUE(budget_ns, DURATION), SIDES("total_ns", total_ns, MAYBE_DURATION, 0), PARTS,
  LINK(markers, RANGE, markers), LINK(counters, RANGE, counters), LINK(segment, INDEX, segments),
  COUNT(bad_stamps), COUNT(own_query_passes),
  COLUMN("gpu_status", gpu_status, BELOW, LAP_GPU_STATUS_COUNT), FLAG(has_gpu_work),
  FLAG(has_estimates), FLAG(partial), FLAG(split), FLAG(is_burst), FLAG(cut_off),
  VALUE(idle_ns, DURATION), VALUE(latency_ns, DURATION), LINK(evidence, RANGE, causes),
  LINK(samples, RANGE, causes), VALUE(run_ns, DURATION), COUNT(disjoint_passes),
#undef ROW
#define ROW lap_segment_info
  ARRAY(segments),
  COUNT(run), VALUE(id, ANY), VALUE(label, NAME), VALUE(context, NAME), VALUE(url, NAME),
  VALUE(scene, NAME),
#undef ROW
#define ROW lap_part
  ARRAY(parts), VALUE(name, NAME), COUNT(calls), VALUE(duration_ns, DURATION),
#undef ROW
  ARRAY(markers), {"name", 0, sizeof(lap_string_id), NAME, 0},
#define ROW lap_counter
  ARRAY(counters), VALUE(name, NAME), VALUE(value, ANY),
#undef ROW
#define ROW lap_viewport_totals
  ARRAY(viewports),
  LINK(segment, INDEX, segments), VALUE(id, NAME), VALUE(name, NAME), COUNT(width), COUNT(height),
  COUNT(observations), COUNT(draws_requested), READINGS("gpu_", LAP_SIDE_GPU),
  READINGS("cpu_", LAP_SIDE_CPU),
#undef ROW
#define ROW lap_table_observation
  ARRAY(observations),
  LINK(frame, INDEX, frames), LINK(viewport, INDEX, viewports),
  SIDES("ns", reading_ns, MAYBE_DURATION, 0),
#undef ROW
#define ROW lap_gap_totals
  ARRAY(gaps),
  LINK(segment, INDEX, segments), VALUE(engine_frame, UNKNOWABLE), VALUE(start_ns, MOMENT),
  VALUE(end_ns, MOMENT), VALUE(budget_ns, DURATION), COUNT(frames), COUNT(partial), COUNT(split),
  COUNT(measured), COUNT(bursts), VALUE(duration_ns, SUM),
  COLUMN("dropped", by_gpu_status[LAP_GPU_DROPPED], BELOW, MOST_COUNT),
  COLUMN("late", by_gpu_status[LAP_GPU_LATE], BELOW, MOST_COUNT),
  COLUMN("lost", by_gpu_status[LAP_GPU_LOST], BELOW, MOST_COUNT),
  COUNT(bad_stamps), COUNT(own_query_passes), COUNT(estimated_frames), COUNT(over_budget),
  VALUE(measured_ns, SUM), VALUE(max_ns, MAYBE_DURATION), VALUE(max_engine_frame, UNKNOWABLE),
  SIDES("total_frames", total_frames, BELOW, MOST_COUNT), SIDES("total_ns", total_ns, SUM, 0),
  COUNT(next_frame), LINK(bins, RANGE, bins), PARTS,
#undef ROW
#define ROW lap_frame_bin
  ARRAY(bins), VALUE(frame_ns, DURATION), COUNT(count),
#undef ROW
#define ROW lap_gap_marker
  ARRAY(gap_markers),
  LINK(segment, INDEX, segments), VALUE(name, NAME), COUNT(frames), COUNT(measured),
  COUNT(over_budget), VALUE(measured_ns, SUM),
#undef ROW
#define ROW lap_gap_counter
  ARRAY(gap_counters),
  LINK(segment, INDEX, segments), VALUE(name, NAME), COUNT(frames), VALUE(total, ANY),
  VALUE(max, ANY),
#undef ROW
#define ROW lap_gpu_state
  ARRAY(gpu_states),
  VALUE(at_ns, MOMENT), VALUE(clock_mhz, ANY), VALUE(memory_clock_mhz, ANY), VALUE(power_w, ANY),
  VALUE(temperature_c, ANY), VALUE(busy_percent, ANY), VALUE(other_busy_percent, ANY),
  FLAG(is_throttled),
#undef ROW
#define ROW lap_nesting
  ARRAY(nestings), VALUE(outer, NAME), VALUE(inner, NAME),
#undef ROW
#define ROW lap_rename
  ARRAY(renames), VALUE(name, NAME), VALUE(former, NAME),
#undef ROW
#define ROW lap_cause
  ARRAY(causes),
  COLUMN("kind", kind, BELOW, LAP_CAUSE_KIND_COUNT), COLUMN("site", site, BELOW, LAP_CAUSE_SITE_COUNT),
  VALUE(name, NAME), VALUE(place, NAME), VALUE(inner, NAME), COUNT(others),
  VALUE(duration_ns, DURATION), VALUE(bytes, SUM),
#undef ROW
#define ROW lap_memory_reading
  ARRAY(memory),
  LINK(segment, INDEX, segments), VALUE(at_ns, MOMENT), VALUE(bytes, SUM),
  LINK(resources, RANGE, resources),
#undef ROW
#define ROW lap_resource_group
  ARRAY(resources), VALUE(label, NAME), FLAG(is_texture), COUNT(count), VALUE(bytes, SUM),
  FLAG(is_heap),
#undef ROW
  ARRAY(part_triangles), {"triangles", 0, sizeof(double), SUM, 0},
#define ROW lap_table_draw
  ARRAY(dearest_draws),
  LINK(segment, INDEX, segments), COLUMN("part", draw.part, NAME, 0),
  COLUMN("label", draw.label, NAME, 0), COLUMN("number", draw.number, ANY, 0),
  COLUMN("pass_draws", draw.pass_draws, ANY, 0), COLUMN("vertices", draw.vertices, ANY, 0),
  COLUMN("instances", draw.instances, ANY, 0), COLUMN("triangles", draw.triangles, SUM, 0),
  COLUMN("mean_ns", draw.mean_ns, DURATION, 0), COLUMN("busy_ns", draw.busy_ns, DURATION, 0),
#undef ROW
#define ROW lap_table_pass_note
  ARRAY(pass_notes),
  LINK(segment, INDEX, segments), COLUMN("pass", note.pass, NAME, 0),
  COLUMN("kind", note.kind, BELOW, LAP_NOTE_KIND_COUNT),
  COLUMN("whole_ns", note.whole_ns, DURATION, 0), COLUMN("pieces_ns", note.pieces_ns, DURATION, 0),
};
// clang-format on

typedef LAP_ARRAY(char) any_array;

static any_array array_at(const lap_frame_table *table, size_t offset) {
  any_array array;
  memcpy(&array, (const char *)table + offset, sizeof array);
  return array;
}

// The table's own members are the one row of the first array.
static any_array rows_of(const lap_frame_table *table, const column *array) {
  return array == COLUMNS ? (any_array){(char *)table, 1, 1} : array_at(table, array->offset);
}

static void put_number(lap_text *out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) lap_text_put_char(out, (char)(number | 0x80));
  lap_text_put_char(out, (char)number);
}

static void put_bytes(lap_text *out, lap_str bytes) {
  put_number(out, bytes.size);
  lap_text_append(out, bytes);
}

// Empties `content`.
static void put_section(lap_text *out, const char *name, lap_text *content) {
  put_bytes(out, lap_str_of(name));
  put_bytes(out, lap_text_view(content));
  out->failed |= content->failed;
  lap_text_truncate(content, 0);
}

static void put_column(lap_text *out, any_array rows, size_t row_bytes, const column *each,
                       int64_t shift_ns) {
  uint64_t previous = 0;
  for (uint32_t row = 0; row < rows.count; row++) {
    uint64_t value = 0;
    memcpy(&value, rows.items + row * row_bytes + each->offset, each->size);
    if (each->kind == MOMENT && (int64_t)value != LAP_UNKNOWN_NS) value -= (uint64_t)shift_ns;
    const uint64_t step = value - previous;
    put_number(out, step << 1 ^ (0 - (step >> 63)));
    previous = value;
  }
}

void lap_frame_table_encode(const lap_frame_table *table, int64_t shift_ns, lap_text *out) {
  lap_text content = {0};
  for (lap_string_id id = 1; id < table->names.entries.count; id++)
    put_bytes(&content, lap_frame_table_name(table, id));
  put_section(out, "names", &content);
  LAP_EACH (const lap_warning, warning, table->warnings) {
    put_number(&content, warning->count);
    put_bytes(&content, lap_text_view(&warning->code));
    put_bytes(&content, lap_text_view(&warning->text));
  }
  put_section(out, "warnings", &content);
  LAP_EACH (const lap_program_error, error, table->errors) {
    put_number(&content, error->count);
    put_bytes(&content, lap_str_of(lap_program_error_names[error->kind]));
    put_bytes(&content, lap_text_view(&error->message));
  }
  put_section(out, "errors", &content);
  lap_text_append(&content, lap_text_view(&table->frame_graphs));
  put_section(out, "frame_graphs", &content);

  lap_text columns = {0};
  for (const column *array = COLUMNS, *end = COLUMNS + LAP_COUNT_OF(COLUMNS), *each; array < end;
       array = each) {
    put_number(&content, rows_of(table, array).count);
    for (each = array + 1; each < end && each->size; each++) {
      put_column(&columns, rows_of(table, array), (size_t)array->bound, each, shift_ns);
      put_section(&content, each->name, &columns);
    }
    put_section(out, array->name, &content);
  }
  lap_text_free(&columns);
  lap_text_free(&content);
}

typedef struct {
  lap_frame_table *table;
  bool is_damaged, failed;
} decoding;

static uint64_t take_number(decoding *work, lap_str *rest) {
  uint64_t number = 0;
  for (unsigned shift = 0; rest->size && shift < 64; shift += 7) {
    const uint8_t byte = (uint8_t)*rest->data;
    *rest = (lap_str){rest->data + 1, rest->size - 1};
    number |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) return number;
  }
  work->is_damaged = true;
  return 0;
}

static lap_str take_bytes(decoding *work, lap_str *rest) {
  const uint64_t size = take_number(work, rest);
  work->is_damaged |= size > rest->size || size > INT32_MAX;
  const lap_str bytes = {rest->data, work->is_damaged ? 0 : (size_t)size};
  *rest = (lap_str){rest->data + bytes.size, work->is_damaged ? 0 : rest->size - bytes.size};
  return bytes;
}

// `data` is NULL if there is no such section.
static lap_str find_section(decoding *work, lap_str sections, const char *name) {
  while (sections.size) {
    const bool is_wanted = lap_str_is(take_bytes(work, &sections), name);
    const lap_str content = take_bytes(work, &sections);
    if (is_wanted) return content;
  }
  return (lap_str){0};
}

static void take_texts(decoding *work, lap_str bytes) {
  lap_frame_table *table = work->table;
  lap_str rest = find_section(work, bytes, "names");
  for (lap_string_id id = 1; rest.size && !table->names.failed; id++)
    work->is_damaged |= lap_strings_intern(&table->names, take_bytes(work, &rest)) != id;

  lap_text code = {0};
  for (rest = find_section(work, bytes, "warnings"); rest.size;) {
    const uint64_t count = take_number(work, &rest) % MOST_COUNT;
    lap_text_set(&code, take_bytes(work, &rest));
    const lap_str text = take_bytes(work, &rest);
    lap_warn(&table->warnings, lap_text_c_string(&code), count, "%.*s", LAP_STR_ARGS(text));
  }
  for (rest = find_section(work, bytes, "errors"); rest.size;) {
    const uint64_t count = take_number(work, &rest) % MOST_COUNT;
    const lap_str name = take_bytes(work, &rest);
    lap_program_error_kind kind = LAP_ERROR_KIND_COUNT - 1;
    while (kind && !lap_str_is(name, lap_program_error_names[kind])) kind--;
    work->failed |= !lap_program_errors_add(&table->errors, kind, take_bytes(work, &rest), count);
  }
  rest = find_section(work, bytes, "frame_graphs");
  work->is_damaged |=
      rest.size && !lap_json_parse(rest, &(lap_json_value){0}, &(lap_json_fault){0});
  lap_text_append(&table->frame_graphs, rest);
  work->failed |= table->names.failed || table->warnings.failed || table->frame_graphs.failed ||
                  code.has_ever_failed;
  lap_text_free(&code);
}

static bool is_valid(const lap_frame_table *table, const column *each, uint64_t value) {
  const bool is_unknown = (int64_t)value == LAP_UNKNOWN_NS;
  double sum;
  switch (each->kind) {
  case BELOW: return value < each->bound;
  case DURATION: return value <= LAP_LONGEST_DURATION_NS;
  case MAYBE_DURATION: return is_unknown || value <= LAP_LONGEST_DURATION_NS;
  case MOMENT:
    return is_unknown || value + 2 * LAP_FURTHEST_MOMENT_NS <= UINT64_C(4) * LAP_FURTHEST_MOMENT_NS;
  case SUM: return memcpy(&sum, &value, sizeof sum) && sum >= 0 && sum < 1e19;
  case NAME: return !value || value < table->names.entries.count;
  case INDEX: return value < array_at(table, (size_t)each->bound).count;
  case RANGE: return (value >> 32) + (uint32_t)value <= array_at(table, (size_t)each->bound).count;
  default: return true;
  }
}

static void take_column(decoding *work, const column *array, const column *each, lap_str rest) {
  const any_array rows = rows_of(work->table, array);
  const bool is_missing = !rest.data;
  const bool may_be_unknown =
      each->kind == UNKNOWABLE || each->kind == MAYBE_DURATION || each->kind == MOMENT;
  uint64_t value = is_missing && may_be_unknown ? (uint64_t)LAP_UNKNOWN_NS : 0;
  for (uint32_t row = 0; row < rows.count && !work->is_damaged; row++) {
    const uint64_t step = is_missing ? 0 : take_number(work, &rest);
    value += step >> 1 ^ (0 - (step & 1));
    work->is_damaged |= !is_valid(work->table, each, value);
    if (!work->is_damaged)
      memcpy(rows.items + row * array->bound + each->offset, &value, each->size);
  }
}

lap_failure lap_frame_table_decode(lap_frame_table *table, lap_str bytes) {
  decoding work = {.table = table};
  const column *const end = COLUMNS + LAP_COUNT_OF(COLUMNS);
  take_texts(&work, bytes);

  // Every array gets its size first, since columns refer to other arrays.
  for (const column *array = COLUMNS + 1; array < end && !work.is_damaged; array++) {
    lap_str content = array->size ? (lap_str){0} : find_section(&work, bytes, array->name);
    const uint64_t count = content.size ? take_number(&work, &content) : 0;
    work.is_damaged |= count > content.size;
    if (!count || work.is_damaged) continue;
    any_array rows = {0};
    if (!lap_array_grow(&rows.items, &rows.capacity, (size_t)count, (size_t)array->bound))
      return LAP_FAILURE_NO_MEMORY;
    rows.count = (uint32_t)count;
    memcpy((char *)table + array->offset, &rows, sizeof rows);
  }
  for (const column *array = COLUMNS, *each; array < end; array = each) {
    lap_str content = find_section(&work, bytes, array->name);
    if (content.size) take_number(&work, &content);
    for (each = array + 1; each < end && each->size; each++)
      take_column(&work, array, each, find_section(&work, content, each->name));
  }
  return work.failed       ? LAP_FAILURE_NO_MEMORY
         : work.is_damaged ? LAP_FAILURE_DAMAGED
                           : LAP_NO_FAILURE;
}
