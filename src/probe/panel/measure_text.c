#include "base/json_value.h"
#include "probe/panel/measure.h"

static double number_in(lap_json_value object, const char *key) {
  const int64_t billionths = lap_json_scaled(lap_json_get(object, key), 9, INT64_MIN);
  return billionths == INT64_MIN ? (double)__builtin_nanf("") : (double)billionths / 1e9;
}

void lap_measure_put_text(lap_text *text, lap_str json) {
  lap_json_value measurement;
  lap_json_fault fault;
  if (!lap_json_parse(json, &measurement, &fault)) return;
  const lap_json_value gpu = lap_json_get(measurement, "gpu");
  lap_measure_put_totals(
      text,
      &(lap_measured_totals){number_in(measurement, "frames"), number_in(measurement, "dt") * 1e3,
                             number_in(gpu, "median"), number_in(gpu, "p10"), number_in(gpu, "p90"),
                             number_in(measurement, "wall"), number_in(measurement, "cpu")});
  lap_text name = {0};
  lap_json_iterator parts = lap_json_items(lap_json_get(measurement, "parts"));
  for (lap_json_value part; lap_json_next_item(&parts, &part);)
    lap_put_part_line(text, LAP_LIVE_GPU, lap_json_str(lap_json_get(part, "name"), &name),
                      number_in(part, "ms"), number_in(part, "calls"));
  lap_text_free(&name);
}
