// The counters that changed, and the causes of each side's stutters, in a comparison's outputs.
#include "analysis/compare/markup.h"
#include "analysis/compare/output.h"
#include "base/utf8.h"

#include <math.h>

enum { NAME_COLUMNS = 24, CELL_COLUMNS = 12, MOST_LISTED_HITCHES = 5, MOST_CAUSE_COLUMNS = 120 };

static bool has_changed(const lap_counter_row *row) {
  return row->verdict == LAP_VERDICT_REGRESSED || row->verdict == LAP_VERDICT_IMPROVED;
}

static bool has_changed_counters(const lap_comparison *comparison) {
  return lap_counters_with_verdict(comparison, LAP_VERDICT_REGRESSED) ||
         lap_counters_with_verdict(comparison, LAP_VERDICT_IMPROVED);
}

// Only the probe's counters get a verdict, so these names are not users' text.
static void put_cells(lap_text *out, const lap_counter_row *row, const char *format) {
  lap_text cells[2] = {0};
  for (int side = LAP_BASE; side <= LAP_NEW; side++)
    lap_report_count(&cells[side], row->kind, row->means[side]);
  const char *base = lap_text_c_string(&cells[LAP_BASE]), *new = lap_text_c_string(&cells[LAP_NEW]);
  const char *name = lap_count_names[row->kind], *verdict = lap_verdict_names[row->verdict];
  const char *stress = row->verdict == LAP_VERDICT_REGRESSED ? "**" : "";
  if (strcmp(format, "text") == 0)
    lap_text_printf(out, "%-*s%*s%*s  %s\n", NAME_COLUMNS, name, CELL_COLUMNS, base, CELL_COLUMNS,
                    new, verdict);
  else if (strcmp(format, "markdown") == 0)
    lap_text_printf(out, "| `%s` | %s | %s | %s%s%s |\n", name, base, new, stress, verdict, stress);
  else
    lap_text_printf(out, "<li>%s: %s a frame on the base, and %s on the new side (%s)</li>\n", name,
                    base, new, verdict);
  for (int side = LAP_BASE; side <= LAP_NEW; side++) lap_text_free(&cells[side]);
}

static void put_changed(lap_text *out, const lap_comparison *comparison, const char *format) {
  LAP_EACH (const lap_counter_row, row, comparison->counters)
    if (has_changed(row)) put_cells(out, row, format);
}

void lap_counters_text(lap_text *out, const lap_comparison *comparison,
                       const lap_report_style *style) {
  if (!has_changed_counters(comparison)) return;
  lap_text_printf(out, "%s%-*s%*s%*s  verdict%s\n", LAP_BOLD(style), NAME_COLUMNS,
                  "counter, a frame", CELL_COLUMNS, "base", CELL_COLUMNS, "new", LAP_PLAIN(style));
  put_changed(out, comparison, "text");
  lap_text_put_char(out, '\n');
}

void lap_counters_page(lap_text *out, const lap_comparison *comparison) {
  if (!has_changed_counters(comparison)) return;
  lap_text_put(out, "<h2>Counters</h2>\n<ul>\n");
  put_changed(out, comparison, "page");
  lap_text_put(out, "</ul>\n");
}

// Of the side's first run.
static void put_hitches(lap_text *out, const lap_comparison *comparison, int side) {
  const lap_run *run = &comparison->runs[side == LAP_BASE ? 0 : comparison->base_count];
  for (uint32_t i = 0; i < LAP_MIN(run->hitches.count, MOST_LISTED_HITCHES); i++) {
    const lap_run_hitch *hitch = &run->hitches.items[i];
    lap_text cause = {0};
    lap_utf8_append_shown(&cause, lap_strings_get(&run->names, hitch->words), MOST_CAUSE_COLUMNS);
    lap_text_put(out, "| ");
    lap_put_markdown_name(out, lap_text_view(&cause));
    lap_text_printf(out, " | %s | %u | %.0f ms |\n", lap_run_side_names[side], hitch->frames,
                    lap_ns_to_ms(hitch->duration_ns));
    lap_text_free(&cause);
  }
}

void lap_counters_markdown(lap_text *out, const lap_comparison *comparison) {
  if (has_changed_counters(comparison)) {
    lap_text_put(out, "| counter, a frame | base | new | verdict |\n| --- | --: | --: | --- |\n");
    put_changed(out, comparison, "markdown");
    lap_text_put_char(out, '\n');
  }
  if (!comparison->runs[0].hitches.count && !comparison->runs[comparison->base_count].hitches.count)
    return;
  lap_text_put(out, "| cause of long frames | side | frames | time |\n| --- | --- | --: | --: |\n");
  put_hitches(out, comparison, LAP_NEW);
  put_hitches(out, comparison, LAP_BASE);
  lap_text_put_char(out, '\n');
}

void lap_counters_json(lap_json_writer *json, const lap_comparison *comparison) {
  lap_json_open_array(json, "counters");
  LAP_EACH (const lap_counter_row, row, comparison->counters) {
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", row->name);
    for (int side = LAP_BASE; side <= LAP_NEW; side++)
      lap_json_put_double(json, lap_run_side_names[side], row->means[side], 6);
    lap_json_put_string(json, "verdict", lap_verdict_names[row->verdict]);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}
