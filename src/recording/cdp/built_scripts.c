#include "recording/cdp/built_scripts.h"

#include "base/base64.h"
#include "base/json_writer.h"
#include "base/units.h"
#include "os/clock.h"
#include "os/files.h"
#include "recording/cdp/endpoint.h"

#define FETCH_TIMEOUT_NS (2 * LAP_SECOND_NS)
#define MAP_COMMENT "//# sourceMappingURL="
#define CALL_FRAME "\"callFrame\":"
enum { MOST_SCRIPTS = 512 };

void lap_built_scripts_free(lap_built_scripts *scripts) {
  LAP_EACH (lap_built_script, script, scripts->scripts) {
    lap_text_free(&script->url);
    lap_text_free(&script->code);
    lap_text_free(&script->map_text);
    lap_source_map_free(&script->map);
  }
  LAP_RELEASE(scripts->scripts);
}

// The length of "http://HOST:PORT" at the start of an address, or 0.
static size_t origin_size(const char *url) {
  const size_t size = strlen("http://");
  return url && strncmp(url, "http://", size) == 0 ? size + strcspn(url + size, "/") : 0;
}

static bool read_local(const char *url, lap_text *text) {
  lap_text path = {0};
  const bool is_encoded = lap_str_starts_with(lap_str_of(url), "file://");
  for (const char *at = is_encoded ? url + strlen("file://") : url; *at; at++) {
    const bool is_escape = is_encoded && *at == '%' && at[1] && at[2];
    lap_text_put_char(&path,
                      (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at));
    if (is_escape) at += 2;
  }
  const char *name = lap_text_c_string(&path);
  const bool is_read =
      *name == '/' && lap_facts_of_path(name).type == LAP_PLAIN_FILE && lap_read_file(name, text);
  lap_text_free(&path);
  return is_read;
}

static bool fetch(lap_built_scripts *scripts, const char *url, lap_text *text) {
  if (scripts->reads_files) return read_local(url, text);
  const size_t size = origin_size(url);
  if (!size || scripts->server_is_silent || size != origin_size(scripts->page_url) ||
      memcmp(url, scripts->page_url, size) != 0)
    return false;
  for (const char *at = url; *at; at++)
    if ((unsigned char)*at <= ' ') return false;
  lap_endpoint server;
  lap_error ignored = {0};
  const int64_t began_ns = lap_monotonic_ns();
  const bool is_read = lap_endpoint_parse(&server, url, FETCH_TIMEOUT_NS, &ignored) &&
                       lap_endpoint_get(&server, url + size, text, &ignored);
  scripts->server_is_silent = !is_read && lap_monotonic_ns() - began_ns >= FETCH_TIMEOUT_NS;
  return is_read;
}

static bool fetch_map(lap_built_scripts *scripts, lap_built_script *script) {
  const char *address = NULL;
  for (const char *at = lap_text_c_string(&script->code); (at = strstr(at, MAP_COMMENT));)
    address = at += strlen(MAP_COMMENT);
  if (!address) return false;
  lap_str given = {address, strcspn(address, " \r\n")};
  if (lap_str_starts_with(given, "data:")) {
    const size_t head = LAP_MIN(strcspn(address, ",") + 1, given.size);
    return lap_base64_decode(&script->map_text,
                             (lap_str){address + head, strcspn(address + head, "= \r\n")});
  }
  const char *base = script->url.data;
  size_t kept = *address == '/' || lap_str_contains(given, "://") ? 0 : strcspn(base, "?#");
  while (kept && base[kept - 1] != '/') kept--;
  lap_text url = {0};
  lap_text_append(&url, (lap_str){base, *address == '/' ? origin_size(base) : kept});
  lap_text_append(&url, given);
  const bool is_read = fetch(scripts, lap_text_c_string(&url), &script->map_text);
  lap_text_free(&url);
  return is_read;
}

// NULL for a script without a map.
static const lap_built_script *script_at(lap_built_scripts *scripts, lap_str url) {
  LAP_EACH (const lap_built_script, known, scripts->scripts)
    if (lap_str_equal(lap_text_view(&known->url), url))
      return known->map.mappings.count ? known : NULL;
  lap_built_script *script =
      url.size && scripts->scripts.count < MOST_SCRIPTS ? LAP_PUSH(scripts->scripts) : NULL;
  if (!script) return NULL;
  lap_text_set(&script->url, url);
  if (fetch(scripts, lap_text_c_string(&script->url), &script->code) &&
      fetch_map(scripts, script) &&
      lap_source_map_parse(&script->map, lap_text_view(&script->map_text)))
    return script;
  lap_text_free(&script->code);
  lap_text_free(&script->map_text);
  lap_source_map_free(&script->map);
  return NULL;
}

// ---- Profiles ----

static int32_t number_of(lap_json_value frame, const char *key) {
  const int64_t number = lap_json_scaled(lap_json_get(frame, key), 0, -1);
  return number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

static void put_call_frame(lap_text *out, lap_built_scripts *scripts, lap_json_value frame) {
  lap_text scratch = {0};
  const lap_built_script *script =
      script_at(scripts, lap_json_str(lap_json_get(frame, "url"), &scratch));
  const size_t name_size = lap_json_str(lap_json_get(frame, "functionName"), &scratch).size;
  lap_source_place place;
  if (script && lap_source_map_find_function(&script->map, number_of(frame, "lineNumber"),
                                             number_of(frame, "columnNumber"), name_size, &place)) {
    lap_json_writer json = {.out = out};
    lap_json_open_object(&json, NULL);
    LAP_JSON_EACH_MEMBER (key, value, frame) {
      const bool is_line = lap_json_is(key, "lineNumber");
      lap_json_put_key(&json, lap_json_str(key, &scratch));
      if (is_line || lap_json_is(key, "columnNumber"))
        lap_json_put_int(&json, NULL, is_line ? place.line : place.column);
      else if (lap_json_is(key, "functionName") && place.name.type == LAP_JSON_STRING)
        lap_json_put_raw(&json, NULL, place.name.source);
      else
        lap_json_put_raw(&json, NULL, lap_json_is(key, "url") ? place.source.source : value.source);
    }
    lap_json_close_object(&json);
  } else {
    lap_text_append(out, frame.source);
  }
  lap_text_free(&scratch);
}

static const char *find_text(const char *at, const char *end, lap_str wanted) {
  for (; at && (size_t)(end - at) >= wanted.size;
       at = memchr(at + 1, *wanted.data, (size_t)(end - at - 1)))
    if (memcmp(at, wanted.data, wanted.size) == 0) return at;
  return NULL;
}

void lap_put_with_source_names(lap_text *out, lap_built_scripts *scripts, lap_str json) {
  const char *at = json.data, *end = json.data + json.size;
  // Inside a string its quotes would be escaped, so this finds only keys.
  for (const char *key; scripts && (key = find_text(at, end, LAP_STR(CALL_FRAME "{")));) {
    lap_json_value name, frame;
    if (!lap_json_next_member(&(lap_json_iterator){key, end}, &name, &frame) || key[-1] == '\\')
      break;
    lap_text_append(out, (lap_str){at, (size_t)(frame.source.data - at)});
    put_call_frame(out, scripts, frame);
    at = frame.source.data + frame.source.size;
  }
  lap_text_append(out, (lap_str){at, (size_t)(end - at)});
}

// ---- Callbacks ----

bool lap_find_source_name(lap_built_scripts *scripts, lap_str url, lap_str name, lap_str code,
                          lap_text *source_name) {
  const lap_built_script *script = code.size ? script_at(scripts, url) : NULL;
  const char *start =
      script ? find_text(script->code.data, script->code.data + script->code.size, code) : NULL;
  if (!start) return false;
  const bool has_keyword =
      lap_str_starts_with(code, "function") || lap_str_starts_with(code, "async function");
  if (has_keyword) start += strcspn(start, "(");
  int32_t line = 0, column = 0;
  for (const char *at = script->code.data; at < start; at++) {
    const unsigned char byte = (unsigned char)*at;
    line += byte == '\n';
    column = byte == '\n' ? 0 : column + ((byte & 0xC0) != 0x80) + (byte >= 0xF0);
  }
  lap_source_place place;
  if (!lap_source_map_find_function(&script->map, line, column, name.size, &place)) return false;
  lap_json_copy_str(place.name, source_name);
  return source_name->size > 0;
}
