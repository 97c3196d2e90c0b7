// The table of importers, and how a file finds its own.
#include "base/words.h"
#include "capture/read/decoder.h"
#include "engine/import/format.h"
#include "engine/import/protobuf.h"

enum { HEAD_BYTES = 1 << 16 };

// An XSpace is a list of planes, each with a name such as "/host:CPU" in field 2.
static bool starts_xplane(lap_head head) {
  lap_proto space = lap_proto_of(head.bytes);
  if (!head.is_binary || !lap_proto_next_cut(&space) || space.number != 1) return false;
  lap_proto plane = lap_proto_of(space.bytes);
  while (lap_proto_next(&plane) && plane.number == 1) continue;
  return plane.number == 2 && (lap_str_starts_with(plane.bytes, "/host:") ||
                               lap_str_starts_with(plane.bytes, "/device:") ||
                               lap_str_starts_with(plane.bytes, "Task Environment"));
}

static const lap_format XPLANE = {
    "an XPlane file of TensorFlow or JAX, which gpulap does not read. "
    "Open the .trace.json.gz that the profiler writes beside it",
    .starts = starts_xplane};
static const lap_format HEAP_SNAPSHOT = {"a heap snapshot, which holds no timing",
                                         .keys = {"snapshot"}};
static const lap_format HEAP_PROFILE = {
    .title = "a V8 heap profile, which holds sizes of allocations and no timing"};

// The first that matches wins, so a format with a weak sign comes late.
static const lap_format *const FORMATS[] = {&XPLANE,
                                            &lap_pprof_format,
                                            &lap_perfetto_format,
                                            &lap_presentmon_format,
                                            &lap_mangohud_format,
                                            &lap_perf_script_format,
                                            &lap_folded_format,
                                            &lap_chrome_format,
                                            &lap_cpu_profile_format,
                                            &lap_event_lines_format,
                                            &lap_speedscope_format,
                                            &lap_firefox_format,
                                            &HEAP_SNAPSHOT};

static const char *describe_other(lap_str head) {
  static const char *const SIGNS[][2] = {
      {"<",
       "an HTML or XML page, not a trace. If it is a page about a trace, download the raw file"},
      {"PK\x03\x04", "a zip archive inside another archive. Unpack it once first"},
      {"BZh", "compressed with bzip2. Unpack it first: gpulap reads gzip and zstd"},
      {"\xFD"
       "7zXZ",
       "compressed with xz. Unpack it first: gpulap reads gzip and zstd"},
      {"\x1F\x8B", "compressed twice. Unpack it once first"},
      {"\x28\xB5\x2F\xFD", "compressed twice. Unpack it once first"},
      {"PERFILE",
       "a Linux perf recording. Turn it into text first: perf script -i FILE > perf.txt"},
      {"# tracer:", "ftrace text, which gpulap does not read"},
      {"\x7F"
       "ELF",
       "a program, not a trace"},
      {"\x89PNG", "an image, not a trace"},
      {"version https://git-lfs", "a Git LFS pointer. Fetch the real file with git lfs pull"},
  };
  while (head.size && lap_is_space(*head.data)) head = (lap_str){head.data + 1, head.size - 1};
  for (size_t i = 0; i < LAP_COUNT_OF(SIGNS); i++)
    if (lap_str_starts_with(head, SIGNS[i][0])) return SIGNS[i][1];
  if (head.size > 262 && memcmp(head.data + 257, "ustar", 5) == 0)
    return "a tar archive. Unpack it first";
  return "not a trace: it is not JSON, protobuf, a list of stacks, a frame log or a .lap file";
}

static const lap_format *format_with_key(const lap_cursor *cursor) {
  for (size_t i = 0; i < LAP_COUNT_OF(FORMATS); i++)
    for (const char *const *key = FORMATS[i]->keys; *key; key++)
      if (lap_cursor_key_is(cursor, *key)) return FORMATS[i];
  return NULL;
}

// A capture's rows have a "type". Firefox's "meta" and "threads" tell it only together.
static const lap_format *tell_by_keys(lap_cursor *cursor, bool is_in_array) {
  bool has_type = false, has_meta = false, has_threads = false;
  LAP_EACH_MEMBER (cursor) {
    const lap_format *format = format_with_key(cursor);
    if (format) return format;
    has_meta |= lap_cursor_key_is(cursor, "meta");
    has_threads |= lap_cursor_key_is(cursor, "threads");
    if (has_meta && has_threads) return &lap_firefox_format;
    if (!lap_cursor_key_is(cursor, "type")) {
      lap_cursor_skip(cursor);
      continue;
    }
    const lap_str value = lap_cursor_value(cursor);
    if (!lap_str_starts_with(value, "\"")) continue;
    has_type = true;
    if (!is_in_array && lap_capture_type_named(lap_raw_text(value)) != LAP_CAPTURE_UNKNOWN) break;
  }
  return has_type ? &lap_capture_format : NULL;
}

static const lap_format *tell_by_first_object(lap_cursor *cursor, lap_str head) {
  const lap_format *format = tell_by_keys(cursor, false);
  if (format == &lap_cpu_profile_format && lap_str_contains(head, "\"selfSize\":"))
    return &HEAP_PROFILE;
  if (format || cursor->stop != LAP_STOP_DAMAGED || !lap_str_contains(head, "\"ph\":"))
    return format;
  cursor->stop = LAP_GOING; // the first event is damaged, and the importer gets past that
  return lap_str_contains(head, "\"traceEvents\"") ? &lap_chrome_format : &lap_event_lines_format;
}

// An array holds trace events, unless a tool such as `jq -s` has put a capture's rows into it.
static const lap_format *tell_by_first_item(lap_cursor *cursor) {
  const bool is_capture = lap_cursor_enter(cursor, '[') && lap_cursor_peek(cursor) == '{' &&
                          tell_by_keys(cursor, true) == &lap_capture_format;
  if (cursor->stop != LAP_STOP_ABORTED)
    cursor->stop = LAP_GOING; // the real reader finds any fault again
  return is_capture ? &lap_capture_format : &lap_chrome_format;
}

// A folded stack can start with a bracket too, as in "[unknown];main 3".
static bool is_json_text(lap_head head) {
  const lap_str text = lap_str_trimmed(head.bytes);
  if (head.is_binary || !text.size || (*text.data | 0x20) != '{') return false;
  const lap_str rest = lap_str_trimmed((lap_str){text.data + 1, text.size - 1});
  return !rest.size || strchr("\"{[]},", *rest.data);
}

static const lap_format *tell_by_head(lap_cursor *cursor, lap_head head, const char **what) {
  for (size_t i = 0; i < head.bytes.size; i++)
    head.is_binary |= (unsigned char)head.bytes.data[i] < ' ' && !lap_is_space(head.bytes.data[i]);
  for (size_t i = 0; i < LAP_COUNT_OF(FORMATS); i++)
    if (FORMATS[i]->starts && !is_json_text(head) && FORMATS[i]->starts(head)) return FORMATS[i];
  const int first = lap_cursor_peek(cursor);
  *what = first < 0 ? "empty" : first == '{' ? LAP_OTHER_JSON : describe_other(head.bytes);
  if (first != '{' && first != '[') return NULL;
  const uint64_t start_offset = lap_cursor_offset(cursor);
  cursor->holds_input = true;
  const lap_format *format =
      first == '{' ? tell_by_first_object(cursor, head.bytes) : tell_by_first_item(cursor);
  cursor->holds_input = false;
  lap_cursor_seek(cursor, start_offset);
  return format;
}

const lap_format *lap_tell_format(lap_cursor *cursor, const char *name, lap_error *error) {
  char bytes[HEAD_BYTES];
  lap_input_fetch(cursor->input, sizeof bytes);
  const lap_str head = {bytes, lap_input_copy(cursor->input, 0, bytes, sizeof bytes)};
  const size_t mark_bytes = lap_str_starts_with(head, "\xEF\xBB\xBF") ? 3 : 0;
  lap_cursor_seek(cursor, mark_bytes);
  const char *what = NULL;
  const lap_format *format =
      tell_by_head(cursor,
                   (lap_head){.bytes = {bytes + mark_bytes, head.size - mark_bytes},
                              .is_whole = head.size < sizeof bytes},
                   &what);
  if (format && format->read) return format;
  if (!cursor->stop) lap_error_set(error, "%s is %s", name, format ? format->title : what);
  return NULL;
}
