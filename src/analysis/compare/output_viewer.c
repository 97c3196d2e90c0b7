#include "analysis/compare/histogram.h"
#include "analysis/compare/output.h"

enum { MOST_HISTOGRAMS = 500 };

static void put_histogram(lap_json_writer *json, const lap_row_histogram *plot) {
  lap_json_open_object(json, NULL);
  lap_json_put_double(json, "from_ns", plot->from_ns, 0);
  lap_json_put_double(json, "to_ns", plot->to_ns, 0);
  for (int side = LAP_BASE; side <= LAP_NEW; side++) {
    lap_json_open_array(json, lap_run_side_names[side]);
    for (int bin = 0; plot->tallest > 0 && bin < LAP_ROW_BINS; bin++)
      lap_json_put_double(json, NULL, plot->shares[side][bin] / plot->tallest, 3);
    lap_json_close_array(json);
  }
  lap_json_close_object(json);
}

void lap_comparison_viewer_json(lap_text *out, const lap_comparison *comparison) {
  lap_text result = {0};
  lap_comparison_json(&result, comparison);
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_raw(&json, "result", lap_text_view(&result));
  lap_json_open_array(&json, "histograms");
  for (uint32_t i = 0; i < LAP_MIN(comparison->rows.count, MOST_HISTOGRAMS); i++) {
    lap_row_histogram plot;
    out->failed |= !lap_row_histogram_of(&plot, comparison, &comparison->rows.items[i]);
    put_histogram(&json, &plot);
  }
  lap_json_close_array(&json);
  lap_json_close_object(&json);
  out->failed |= result.failed;
  lap_text_free(&result);
}
