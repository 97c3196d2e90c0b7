#include "analysis/compare/output.h"
#include "base/utf8.h"

enum { GAP = 2, LEAST_NAME_COLUMNS = 24 };

typedef struct {
  lap_text *out;
  const lap_report_style *style;
  size_t name_width, widths[LAP_CELL_COUNT];
  lap_text cell;
} table;

// A NULL row is the heading.
static lap_str cell_of(table *work, const lap_comparison_row *row, lap_cell cell) {
  if (!row) return lap_str_of(lap_cell_headings[cell]);
  lap_text_truncate(&work->cell, 0);
  lap_put_cell(&work->cell, row, cell);
  return lap_text_view(&work->cell);
}

static void widen_for(table *work, const lap_comparison_row *row) {
  if (row)
    work->name_width = LAP_MAX(work->name_width, lap_utf8_columns(lap_text_view(&row->name)));
  for (lap_cell cell = 0; cell < LAP_CELL_COUNT; cell++)
    work->widths[cell] = LAP_MAX(work->widths[cell], lap_utf8_columns(cell_of(work, row, cell)));
}

static void put_row(table *work, const lap_comparison_row *row) {
  lap_text *out = work->out;
  lap_text_put(out, !row                                    ? LAP_BOLD(work->style)
                    : row->verdict == LAP_VERDICT_REGRESSED ? LAP_RED(work->style)
                    : row->verdict == LAP_VERDICT_IMPROVED  ? LAP_CYAN(work->style)
                                                            : "");
  const lap_str name = row ? lap_text_view(&row->name) : LAP_STR("");
  lap_text_repeat(out, " ", work->name_width - lap_utf8_append_shown(out, name, work->name_width));
  for (lap_cell cell = 0; cell < LAP_CELL_COUNT; cell++) {
    if (!work->widths[cell]) continue;
    const lap_str text = cell_of(work, row, cell);
    lap_text_repeat(
        out, " ",
        GAP + (cell == LAP_CELL_VERDICT ? 0 : work->widths[cell] - lap_utf8_columns(text)));
    lap_text_append(out, text);
  }
  lap_text_printf(out, "%s\n", LAP_PLAIN(work->style));
}

static void put_wrapped(lap_text *out, const char *sentences, size_t columns) {
  for (size_t used = 0; *sentences; sentences += *sentences == ' ') {
    const lap_str word = {sentences, strcspn(sentences, " ")};
    const bool fits = used + 1 + word.size <= columns;
    if (used) lap_text_put_char(out, fits ? ' ' : '\n');
    used = used && fits ? used + 1 + word.size : word.size;
    lap_text_append(out, word);
    sentences += word.size;
  }
}

static void put_side(lap_text *out, const lap_comparison *comparison, int side, size_t columns) {
  const uint32_t first = side == LAP_BASE ? 0 : comparison->base_count;
  const uint32_t count = side == LAP_BASE ? comparison->base_count : comparison->run_count - first;
  lap_text_printf(out, "%-6s", lap_run_side_names[side]);
  lap_utf8_append_shown(out, lap_str_of(comparison->runs[first].file_name), columns / 3);
  if (count > 1) lap_text_printf(out, " and %u more", count - 1);
  lap_text_put(out, ": ");
  lap_put_side_counts(out, comparison, side);
  if (comparison->runs->per == LAP_PER_FRAME) lap_text_put(out, "\n      ");
  lap_put_tail(out, &comparison->tails[side]);
  lap_text_put_char(out, '\n');
}

void lap_comparison_text(lap_text *out, const lap_comparison *comparison,
                         const lap_report_style *style) {
  table work = {.out = out, .style = style};
  const uint32_t count = lap_listed_row_count(comparison, style->most_parts);
  widen_for(&work, NULL);
  for (uint32_t i = 0; i < count; i++) widen_for(&work, &comparison->rows.items[i]);
  size_t used = 0;
  for (lap_cell cell = 0; cell < LAP_CELL_COUNT; cell++) used += GAP + work.widths[cell];
  work.name_width =
      LAP_MIN(work.name_width, LAP_MAX(style->columns, used + LEAST_NAME_COLUMNS) - used);
  for (int side = LAP_BASE; side <= LAP_NEW; side++)
    put_side(out, comparison, side, style->columns);
  lap_text_put_char(out, '\n');
  put_row(&work, NULL);
  for (uint32_t i = 0; i < count; i++) {
    if (i && i == comparison->total_count) lap_text_put_char(out, '\n');
    put_row(&work, &comparison->rows.items[i]);
  }
  lap_put_unlisted(out, comparison, count);
  lap_text_printf(out, "%s\n%s", count < comparison->rows.count ? "\n" : "", LAP_DIM(style));
  lap_text_truncate(&work.cell, 0);
  lap_put_legend(&work.cell, comparison);
  put_wrapped(out, lap_text_c_string(&work.cell), style->columns);
  lap_text_printf(out, "%s\n\n", LAP_PLAIN(style));
  lap_counters_text(out, comparison, style);
  lap_text_put(out, LAP_BOLD(style));
  put_wrapped(out, lap_text_c_string(&comparison->headline), style->columns);
  lap_text_printf(out, "%s\n", LAP_PLAIN(style));
  LAP_EACH (const lap_warning, failure, comparison->failures) {
    lap_text_truncate(&work.cell, 0);
    lap_utf8_append_shown(&work.cell, lap_text_view(&failure->text), SIZE_MAX);
    put_wrapped(out, lap_text_c_string(&work.cell), style->columns);
    lap_text_put_char(out, '\n');
  }
  out->failed |= work.cell.failed;
  lap_text_free(&work.cell);
}
