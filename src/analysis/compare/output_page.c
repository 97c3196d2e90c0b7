// The table, with both sides' distributions of each row drawn back to back.
#include "analysis/compare/histogram.h"
#include "analysis/compare/markup.h"
#include "analysis/compare/output.h"

#include <math.h>

enum { BIN_WIDTH = 7, WIDTH = LAP_ROW_BINS * BIN_WIDTH, HALF_HEIGHT = 26, LABEL_HEIGHT = 14 };

static const char HEAD[] =
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'; img-src data:\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\"><link rel=\"icon\" "
    "href=\"data:,\">\n<style>\n"
    ":root{color-scheme:light "
    "dark;--base:#2f6fb3;--new:#b85c00;--bad:#c22;--good:#187a3c;--dim:#666;--rule:#8884}\n"
    "@media(prefers-color-scheme:dark){:root{--base:#6cb0f5;--new:#f5a341;--bad:#ff7b72;--good:#"
    "56d364;--dim:#aaa}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;max-width:1200px;margin:2em auto;padding:0 "
    "1em;overflow-wrap:anywhere}\n"
    "h1{font-size:1.35em}main{overflow-x:auto}table{border-collapse:collapse;width:100%}\n"
    "th,td{padding:.35em .6em;border-bottom:1px solid "
    "var(--rule);text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    "tr>:first-child{text-align:left;white-space:normal;min-width:9em}tr>:nth-child(n+8){text-"
    "align:left}\n"
    "tbody th{font-weight:400}tbody "
    ".total{font-weight:600}small,footer{color:var(--dim)}footer{margin-top:1em}\n"
    ".regressed{color:var(--bad);background:#f001}tr.improved{color:var(--good)}\n"
    ".of-base{color:var(--base)}.of-new{color:var(--new)}\n"
    "svg{display:block}path{fill:currentColor;opacity:.8}line{stroke:CanvasText}text{fill:var(--"
    "dim);font-size:11px}\n"
    "</style>\n";

static void put_side(lap_text *out, const lap_row_histogram *plot, int side) {
  if (isnan(plot->medians_ns[side])) return;
  const int way = side == LAP_BASE ? -1 : 1;
  lap_text_printf(out, "<path class=\"of-%s\" d=\"", lap_run_side_names[side]);
  for (int bin = 0; bin < LAP_ROW_BINS; bin++)
    if (plot->shares[side][bin] > 0)
      lap_text_printf(out, "M%d %dh%dv%dh-%dz", bin * BIN_WIDTH, HALF_HEIGHT + way, BIN_WIDTH - 1,
                      way * (int)ceil(plot->shares[side][bin] / plot->tallest * (HALF_HEIGHT - 2)),
                      BIN_WIDTH - 1);
  const int x = (int)(lap_histogram_place(plot, plot->medians_ns[side]) * WIDTH);
  lap_text_printf(out, "\"/><line x1=\"%d.5\" x2=\"%d.5\" y1=\"%d\" y2=\"%d\"/>", x, x, HALF_HEIGHT,
                  HALF_HEIGHT * (1 + way));
}

static void put_plot(lap_text *out, const lap_comparison *comparison,
                     const lap_comparison_row *row) {
  lap_row_histogram plot;
  out->failed |= !lap_row_histogram_of(&plot, comparison, row);
  if (plot.tallest > 0) {
    const int height = 2 * HALF_HEIGHT + LABEL_HEIGHT;
    lap_text_printf(
        out, "<svg width=\"%d\" height=\"%d\" role=\"img\" aria-label=\"Both distributions\">",
        WIDTH, height);
    for (int side = LAP_BASE; side <= LAP_NEW; side++) put_side(out, &plot, side);
    lap_text_printf(out, "<text y=\"%d\">", height - 2);
    lap_put_duration(out, plot.from_ns);
    lap_text_printf(out, "</text><text x=\"%d\" y=\"%d\" text-anchor=\"end\">", WIDTH, height - 2);
    lap_put_duration(out, plot.to_ns);
    lap_text_put(out, "</text></svg>");
  }
}

static void put_row(lap_text *out, const lap_comparison *comparison,
                    const lap_comparison_row *row) {
  lap_text_printf(out, "<tr class=\"%s\"><th scope=\"row\"%s>", lap_verdict_names[row->verdict],
                  row->kind == LAP_SERIES_TOTAL ? " class=\"total\"" : "");
  lap_put_xml_text(out, lap_text_view(&row->name));
  if (row->base_name.size) {
    lap_text_put(out, "<br><small>was ");
    lap_put_xml_text(out, lap_text_view(&row->base_name));
    lap_text_put(out, "</small>");
  }
  for (lap_cell cell = 0; cell < LAP_CELL_COUNT; cell++) {
    lap_text_put(out, "<td>");
    lap_put_cell(out, row, cell);
  }
  lap_text_put(out, "<td>");
  put_plot(out, comparison, row);
  lap_text_put_char(out, '\n');
}

static void put_files(lap_text *out, const lap_comparison *comparison, int side) {
  lap_text_printf(out, "<div><b class=\"of-%s\">%s</b>", lap_run_side_names[side],
                  lap_run_side_names[side]);
  const char *separator = " ";
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    if (!lap_is_run_of(comparison, run, side)) continue;
    lap_text_put(out, separator);
    lap_put_xml_text(out, lap_str_of(comparison->runs[run].file_name));
    separator = ", ";
  }
  lap_text_put(out, ": ");
  lap_put_side_counts(out, comparison, side);
  if (comparison->runs->per == LAP_PER_FRAME) lap_text_put(out, "; ");
  lap_put_tail(out, &comparison->tails[side]);
  lap_text_put(out, "</div>\n");
}

void lap_comparison_page(lap_text *out, const lap_comparison *comparison, size_t most_parts) {
  const uint32_t count = lap_listed_row_count(comparison, most_parts);
  lap_text_printf(out, "%s<title>gpulap: %s</title>\n<h1>%s</h1>\n", HEAD,
                  lap_verdict_names[comparison->verdict], lap_text_c_string(&comparison->headline));
  LAP_EACH (const lap_warning, failure, comparison->failures) {
    lap_text_put(out, "<p class=\"regressed\">");
    lap_put_xml_text(out, lap_text_view(&failure->text));
    lap_text_put(out, "</p>\n");
  }
  for (int side = LAP_BASE; side <= LAP_NEW; side++) put_files(out, comparison, side);
  lap_text_put(out, "<ul>");
  LAP_EACH (const lap_warning, warning, comparison->warnings) {
    lap_text_put(out, "<li>");
    lap_put_xml_text(out, lap_text_view(&warning->text));
  }
  lap_text_put(out, "</ul>\n<main><table><thead><tr><th>name");
  for (lap_cell cell = 0; cell < LAP_CELL_COUNT; cell++)
    lap_text_printf(out, "<th>%s", lap_cell_headings[cell]);
  lap_text_put(out, "<th><span class=\"of-base\">▲ base</span> <span class=\"of-new\">▼ new</span> "
                    "<small>│ median</small><tbody>\n");
  for (uint32_t i = 0; i < count; i++) put_row(out, comparison, &comparison->rows.items[i]);
  lap_text_put(out, "</table>");
  lap_counters_page(out, comparison);
  lap_text_put(out, "</main>\n<footer>");
  lap_put_unlisted(out, comparison, count);
  lap_text_put_char(out, ' ');
  lap_put_legend(out, comparison);
  lap_text_put(out, "</footer>\n</html>\n");
}
