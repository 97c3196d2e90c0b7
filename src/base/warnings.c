#include "base/warnings.h"

// Codes can come from a file, so their number is bounded.
enum { MOST_CODES = 256 };

void lap_warnings_free(lap_warnings *warnings) {
  LAP_EACH (lap_warning, warning, *warnings) {
    lap_text_free(&warning->code);
    lap_text_free(&warning->text);
  }
  LAP_RELEASE(*warnings);
}

bool lap_warn(lap_warnings *warnings, const char *code, uint64_t count, const char *format, ...) {
  if (count == 0) return false;
  LAP_EACH (lap_warning, warning, *warnings) {
    if (!lap_str_is(lap_text_view(&warning->code), code)) continue;
    warning->count += count;
    return false;
  }
  if (warnings->count == MOST_CODES) return false;
  lap_warning *added = LAP_PUSH(*warnings);
  warnings->failed |= !added;
  if (!added) return false;
  *added = (lap_warning){.count = count};
  lap_text_put(&added->code, code);
  va_list arguments;
  va_start(arguments, format);
  lap_text_vprintf(&added->text, format, arguments);
  va_end(arguments);
  warnings->failed |= added->code.failed || added->text.failed;
  return true;
}

void lap_warnings_copy(lap_warnings *into, const lap_warnings *from) {
  into->failed |= from->failed;
  LAP_EACH (const lap_warning, warning, *from)
    lap_warn(into, lap_text_c_string(&warning->code), warning->count, "%s",
             lap_text_c_string(&warning->text));
}

void lap_warnings_put_json(lap_json_writer *json, const lap_warnings *warnings) {
  lap_warnings_put_json_as(json, "warnings", warnings);
}

void lap_warnings_put_json_as(lap_json_writer *json, const char *key,
                              const lap_warnings *warnings) {
  lap_json_open_array(json, key);
  LAP_EACH (const lap_warning, warning, *warnings) {
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "code", lap_text_view(&warning->code));
    lap_json_put_int(json, "count", (int64_t)warning->count);
    lap_json_put_str(json, "text", lap_text_view(&warning->text));
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

bool lap_has_warning(const lap_warnings *warnings, const char *code) {
  LAP_EACH (const lap_warning, warning, *warnings)
    if (lap_str_is(lap_text_view(&warning->code), code)) return true;
  return false;
}
