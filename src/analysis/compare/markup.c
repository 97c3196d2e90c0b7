#include "analysis/compare/markup.h"

#include "base/array.h"
#include "base/utf8.h"

enum { MOST_NAME_COLUMNS = 100 };

void lap_put_xml_text(lap_text *out, lap_str text) {
  lap_text shown = {0};
  lap_utf8_append_shown(&shown, text, SIZE_MAX);
  for (lap_str rest = lap_text_view(&shown); rest.size;) {
    const uint32_t character = lap_utf8_next(&rest);
    if (character && character < 0x80 && strchr("<>&\"'", (int)character))
      lap_text_printf(out, "&#%u;", character);
    else
      lap_utf8_append(out, (character | 1) == 0xFFFF ? LAP_REPLACEMENT_CHARACTER : character);
  }
  out->failed |= shown.failed;
  lap_text_free(&shown);
}

void lap_put_markdown_code(lap_text *out, lap_str text, size_t most_columns) {
  lap_text shown = {0};
  lap_utf8_append_shown(&shown, text, most_columns);
  size_t fence = 1;
  for (size_t i = 0; i < shown.size; i++) fence = LAP_MAX(fence, strspn(shown.data + i, "`") + 1);
  const char *padding = fence > 1 || !shown.size ? " " : "";
  lap_text_repeat(out, "`", fence);
  lap_text_put(out, padding);
  for (size_t i = 0; i < shown.size; i++) {
    // Parsers disagree on a backslash before an escaped bar, so a bar there gives way to its like.
    if (shown.data[i] == '|')
      lap_text_put(out, i && shown.data[i - 1] == '\\' ? "¦" : "\\|");
    else
      lap_text_put_char(out, shown.data[i]);
  }
  lap_text_put(out, padding);
  lap_text_repeat(out, "`", fence);
  out->failed |= shown.failed;
  lap_text_free(&shown);
}

void lap_put_markdown_name(lap_text *out, lap_str name) {
  lap_put_markdown_code(out, name, MOST_NAME_COLUMNS);
}
