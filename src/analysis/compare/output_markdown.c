#include "analysis/compare/markup.h"
#include "analysis/compare/output.h"

// A comment on a pull request holds 65,536 characters.
enum { MOST_WARNING_COLUMNS = 300, MOST_WARNINGS = 20, MOST_FAILURE_COLUMNS = 1000 };

static void put_row(lap_text *out, const lap_comparison_row *row) {
  const char *stress = row->verdict == LAP_VERDICT_REGRESSED ? "**" : "";
  lap_text_put(out, "| ");
  if (row->kind == LAP_SERIES_TOTAL)
    lap_text_append(out, lap_text_view(&row->name));
  else
    lap_put_markdown_name(out, lap_text_view(&row->name));
  for (lap_cell cell = 0; cell < LAP_CELL_COUNT; cell++) {
    const bool is_stressed = cell == LAP_CELL_OWN || cell == LAP_CELL_VERDICT;
    lap_text_printf(out, " | %s", is_stressed ? stress : "");
    lap_put_cell(out, row, cell);
    lap_text_put(out, is_stressed ? stress : "");
  }
  lap_text_put(out, " |\n");
}

void lap_comparison_markdown(lap_text *out, const lap_comparison *comparison, size_t most_parts) {
  const uint32_t count = lap_listed_row_count(comparison, most_parts);
  lap_text_printf(out, "### gpulap: %s\n\n%s\n\n",
                  comparison->failures.count ? "failed"
                  : comparison->is_judged    ? lap_verdict_names[comparison->verdict]
                                             : "not judged",
                  lap_text_c_string(&comparison->headline));
  LAP_EACH (const lap_warning, failure, comparison->failures) {
    lap_put_markdown_code(out, lap_text_view(&failure->text), MOST_FAILURE_COLUMNS);
    lap_text_put(out, "\n\n");
  }
  lap_text_put(out, "| name");
  for (lap_cell cell = 0; cell < LAP_CELL_COUNT; cell++)
    lap_text_printf(out, " | %s", lap_cell_headings[cell]);
  lap_text_put(out, " |\n| --- | --- | --: | --: | --: | --: | --: | --- |\n");
  for (uint32_t i = 0; i < count; i++) put_row(out, &comparison->rows.items[i]);
  lap_text_put_char(out, '\n');
  lap_put_unlisted(out, comparison, count);
  if (count < comparison->rows.count) lap_text_put(out, "\n\n");
  lap_put_legend(out, comparison);
  lap_text_put(out, "\n\n");
  lap_counters_markdown(out, comparison);
  for (int side = LAP_BASE; side <= LAP_NEW; side++) {
    lap_text_printf(out, "- The %s side: ", lap_run_side_names[side]);
    lap_put_side_counts(out, comparison, side);
    if (comparison->runs->per == LAP_PER_FRAME) lap_text_put(out, "; ");
    lap_put_tail(out, &comparison->tails[side]);
    lap_text_put_char(out, '\n');
  }
  for (uint32_t i = 0; i < LAP_MIN(comparison->warnings.count, MOST_WARNINGS); i++) {
    lap_text_put(out, "- Warning: ");
    lap_put_markdown_code(out, lap_text_view(&comparison->warnings.items[i].text),
                          MOST_WARNING_COLUMNS);
    lap_text_put_char(out, '\n');
  }
}
