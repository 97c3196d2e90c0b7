// A comparison for a terminal, a program, a pull request and a browser.
#ifndef LAP_ANALYSIS_COMPARE_OUTPUT_H
#define LAP_ANALYSIS_COMPARE_OUTPUT_H

#include "analysis/compare/compare.h"
#include "analysis/report/report.h"

// All but JSON list the regressed parts, and others up to `most_parts`. The text has no warnings.
void lap_comparison_text(lap_text *out, const lap_comparison *comparison,
                         const lap_report_style *style);
void lap_comparison_json(lap_text *out, const lap_comparison *comparison);
// The same as "result", and as "histograms" the distributions of its first rows, totals and then
// parts.
void lap_comparison_viewer_json(lap_text *out, const lap_comparison *comparison);
void lap_comparison_markdown(lap_text *out, const lap_comparison *comparison, size_t most_parts);
// One file, with no script, that loads nothing.
void lap_comparison_page(lap_text *out, const lap_comparison *comparison, size_t most_parts);

// The rest is private to this folder. cells.c; none of these holds users' text:
typedef enum {
  LAP_CELL_PLACE,
  LAP_CELL_BASE,
  LAP_CELL_NEW,
  LAP_CELL_CHANGE,
  LAP_CELL_OWN,
  LAP_CELL_INTERVAL,
  LAP_CELL_VERDICT,
  LAP_CELL_COUNT
} lap_cell;

extern const char *const lap_cell_headings[LAP_CELL_COUNT];
extern const char *const lap_verdict_names[LAP_VERDICT_COUNT];
extern const char *const lap_per_names[LAP_PER_FRAME + 1];

void lap_put_cell(lap_text *out, const lap_comparison_row *row, lap_cell cell);
// With three or four digits, and its unit.
void lap_put_duration(lap_text *out, double time_ns);
// Such as "2 captures, 540 frames".
void lap_put_side_counts(lap_text *out, const lap_comparison *comparison, int side);
// Such as "p99 16.8 ms, max 17.0 ms, 0.0% over budget". Nothing for a trace.
void lap_put_tail(lap_text *out, const lap_tail *tail);
// Sentences on how to read the table.
void lap_put_legend(lap_text *out, const lap_comparison *comparison);
uint32_t lap_listed_row_count(const lap_comparison *comparison, size_t most_parts);
// A sentence on the rows from `listed_count` on; nothing if there are none.
void lap_put_unlisted(lap_text *out, const lap_comparison *comparison, uint32_t listed_count);

// output_counters.c: the counters that changed, or in JSON all. Markdown also has causes.
void lap_counters_text(lap_text *out, const lap_comparison *comparison,
                       const lap_report_style *style);
void lap_counters_markdown(lap_text *out, const lap_comparison *comparison);
void lap_counters_page(lap_text *out, const lap_comparison *comparison);
void lap_counters_json(lap_json_writer *json, const lap_comparison *comparison);

#endif
