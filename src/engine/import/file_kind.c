// Tells what a file is from its first bytes, and for JSON from the keys of its first object.
#include "capture/read/decoder.h"
#include "engine/import/reader.h"

enum { HEAD_BYTES = 512 };

// A Perfetto trace is a run of packets, each field 1 with a length. Its first byte is a line feed.
static bool is_protobuf_trace(lap_str head) {
  bool has_binary = false;
  for (size_t i = 0; i < head.size; i++)
    has_binary |= (unsigned char)head.data[i] < ' ' && !lap_is_space(head.data[i]);
  for (size_t at = 0; has_binary && at < head.size;) {
    if (head.data[at++] != '\n') return false;
    size_t size = 0;
    for (unsigned shift = 0, more = 1; more && at < head.size && shift < 28; shift += 7, at++) {
      size |= (size_t)(head.data[at] & 0x7F) << shift;
      more = (unsigned char)head.data[at] >> 7;
    }
    at += size;
  }
  return has_binary;
}

static const char *describe_other(lap_str head) {
  static const char *const SIGNS[][2] = {
      {"<",
       "an HTML or XML page, not a trace. If it is a page about a trace, download the raw file"},
      {"PK\x03\x04", "a zip archive. Unpack it first"},
      {"BZh", "compressed with bzip2. Unpack it first: gpulap reads gzip and zstd"},
      {"\xFD"
       "7zXZ",
       "compressed with xz. Unpack it first: gpulap reads gzip and zstd"},
      {"\x1F\x8B", "compressed twice. Unpack it once first"},
      {"\x28\xB5\x2F\xFD", "compressed twice. Unpack it once first"},
      {"PERFILE", "a Linux perf recording, which gpulap does not read"},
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
  return "not a trace: it is not JSON, and not a .lap file";
}

static lap_content tell_by_keys(lap_cursor *cursor, bool is_in_array, const char **what) {
  static const char *const DOCUMENT_KEYS[] = {"traceEvents", "stackFrames"};
  static const char *const PROFILE_KEYS[] = {"nodes", "head", "timeDeltas", "profile"};
  bool has_type = false;
  *what = LAP_OTHER_JSON;
  LAP_EACH_MEMBER (cursor) {
    for (size_t i = 0; i < LAP_COUNT_OF(DOCUMENT_KEYS); i++)
      if (lap_cursor_key_is(cursor, DOCUMENT_KEYS[i])) return LAP_CONTENT_DOCUMENT;
    for (size_t i = 0; i < LAP_COUNT_OF(PROFILE_KEYS); i++)
      if (lap_cursor_key_is(cursor, PROFILE_KEYS[i])) return LAP_CONTENT_PROFILE;
    if (lap_cursor_key_is(cursor, "ph")) return LAP_CONTENT_EVENT_LINES;
    if (lap_cursor_key_is(cursor, "profiles"))
      *what = "a speedscope profile, which gpulap writes but does not read";
    if (lap_cursor_key_is(cursor, "libs")) *what = "a Firefox profile, which gpulap does not read";
    if (lap_cursor_key_is(cursor, "snapshot")) {
      *what = "a heap snapshot, which holds no timing";
      return LAP_CONTENT_OTHER;
    }
    const bool is_type = lap_cursor_key_is(cursor, "type");
    const lap_str value = lap_cursor_value(cursor);
    if (!is_type || !lap_str_starts_with(value, "\"")) continue;
    has_type = true;
    if (!is_in_array && lap_capture_type_named(lap_raw_text(value)) != LAP_CAPTURE_UNKNOWN) break;
  }
  return has_type ? LAP_CONTENT_CAPTURE : LAP_CONTENT_OTHER;
}

// An array holds trace events, unless a tool such as `jq -s` has put a capture's rows into it.
static lap_content tell_by_first_item(lap_cursor *cursor) {
  const char *unused;
  const bool is_capture = lap_cursor_enter(cursor, '[') && lap_cursor_peek(cursor) == '{' &&
                          tell_by_keys(cursor, true, &unused) == LAP_CONTENT_CAPTURE;
  if (cursor->stop != LAP_STOP_ABORTED)
    cursor->stop = LAP_GOING; // the real reader finds any fault again
  return is_capture ? LAP_CONTENT_CAPTURE : LAP_CONTENT_DOCUMENT;
}

lap_content lap_tell_content(lap_cursor *cursor, const char *name, lap_error *error) {
  char bytes[HEAD_BYTES];
  lap_input_fetch(cursor->input, sizeof bytes);
  lap_str head = {bytes, lap_input_copy(cursor->input, 0, bytes, sizeof bytes)};
  const size_t mark_bytes = lap_str_starts_with(head, "\xEF\xBB\xBF") ? 3 : 0;
  head = (lap_str){head.data + mark_bytes, head.size - mark_bytes};
  lap_cursor_seek(cursor, mark_bytes);
  const int first = lap_cursor_peek(cursor);
  const uint64_t start_offset = lap_cursor_offset(cursor);
  const char *what = first < 0 ? "empty" : describe_other(head);
  lap_content content = LAP_CONTENT_OTHER;
  if (is_protobuf_trace(head)) {
    what = "a Perfetto protobuf trace. Convert it first, with Perfetto's tool: traceconv json FILE "
           "OUT.json";
  } else if (first == '{' || first == '[') {
    cursor->holds_input = true;
    content = first == '{' ? tell_by_keys(cursor, false, &what) : tell_by_first_item(cursor);
    cursor->holds_input = false;
  }
  if (content == LAP_CONTENT_OTHER && !cursor->stop) lap_error_set(error, "%s is %s", name, what);
  lap_cursor_seek(cursor, start_offset);
  return content;
}
