// The parts of a report that only a game's log has, as text and as JSON.
#include "analysis/report/report.h"
#include "base/utf8.h"

#include <math.h>

enum { NUMBER_COLUMNS = 46, MOST_NAME_COLUMNS = 44 };

static size_t name_columns_of(const lap_report_style *style) {
  return LAP_MIN(style->columns - NUMBER_COLUMNS - 2, MOST_NAME_COLUMNS);
}

static void put_heading(lap_text *out, const lap_report_style *style, const char *title,
                        const char *columns) {
  lap_text_printf(out, "%s%-*s%s%s%s%s\n", LAP_BOLD(style), (int)name_columns_of(style) + 2, title,
                  LAP_PLAIN(style), LAP_DIM(style), columns, LAP_PLAIN(style));
}

static void put_name(lap_text *out, const lap_report_style *style, lap_str name) {
  lap_text_put(out, "  ");
  lap_text_repeat(
      out, " ", name_columns_of(style) - lap_utf8_append_shown(out, name, name_columns_of(style)));
}

static void put_cell(lap_text *out, int columns, int decimals, double value, const char *unit) {
  if (isnan(value))
    lap_text_printf(out, " %*s", columns, "-");
  else
    lap_text_printf(out, " %*.*f%s", columns - (int)strlen(unit), value < 100 ? decimals : 0, value,
                    unit);
}

// Returns how many of `count` lines to show.
static size_t shown_count_of(const lap_report_style *style, size_t count) {
  return count == style->most_parts + 1 ? count : LAP_MIN(count, style->most_parts);
}

static void put_rest(lap_text *out, const lap_report_style *style, size_t count) {
  if (shown_count_of(style, count) < count)
    lap_text_printf(out, "  and %zu more (--top N shows them)\n",
                    count - shown_count_of(style, count));
}

static void put_viewport(lap_text *out, const lap_frame_table *table, const lap_report_style *style,
                         const lap_viewport_totals *viewport) {
  lap_text text = {0};
  if (table->run_count > 1)
    lap_text_printf(&text, "run %u: ", table->segments.items[viewport->segment].run);
  if (!viewport->name) lap_text_put(&text, "viewport ");
  lap_text_append(&text,
                  lap_frame_table_name(table, viewport->name ? viewport->name : viewport->id));
  put_name(out, style, lap_text_view(&text));
  lap_text_set(&text, LAP_STR("-"));
  if (viewport->width > 0 && viewport->width < 1000000 && viewport->height > 0 &&
      viewport->height < 1000000) {
    lap_text_clear(&text);
    lap_text_printf(&text, "%lldx%lld", (long long)viewport->width, (long long)viewport->height);
  }
  lap_text_printf(out, " %9s", lap_text_c_string(&text));
  lap_text_free(&text);
  put_cell(out, 5, 0, lap_ratio(100.0 * (double)viewport->draws_requested, viewport->observations),
           "%");
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    const lap_readings *readings = &viewport->readings[side];
    put_cell(out, 7, 2, lap_ratio(readings->sum_ns / 1e6, readings->count), "");
    put_cell(out, 6, 2, readings->count ? lap_ns_to_ms(readings->max_ns) : NAN, "");
  }
  lap_text_put_char(out, '\n');
}

void lap_report_viewports(lap_text *out, const lap_summary *summary,
                          const lap_report_style *style) {
  if (summary->viewports.count == 0) return;
  put_heading(out, style, "Viewport observations",
              "      size asked  GPU ms    max  CPU ms    max");
  for (size_t i = 0; i < shown_count_of(style, summary->viewports.count); i++)
    put_viewport(out, summary->table, style, &summary->viewports.items[i]);
  put_rest(out, style, summary->viewports.count);
  lap_text_printf(out,
                  "  %sMean readings. They come late and repeat, so they belong to no frame.%s\n\n",
                  LAP_DIM(style), LAP_PLAIN(style));
}

static void put_markers(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  if (summary->markers.count == 0) return;
  put_heading(out, style, "Markers against overruns",
              "    frames  over    rate without  next mean ms");
  for (size_t i = 0; i < shown_count_of(style, summary->markers.count); i++) {
    const lap_marker_summary *marker = &summary->markers.items[i];
    put_name(out, style, marker->name);
    lap_text_printf(out, " %9llu %5llu", (unsigned long long)marker->frames,
                    (unsigned long long)marker->over_budget);
    put_cell(out, 7, 1, lap_ratio(100.0 * (double)marker->over_budget, marker->measured), "%");
    put_cell(out, 7, 1, lap_overrun_percent_without(summary, marker), "%");
    lap_text_printf(out, " %5llu", (unsigned long long)marker->next_over_budget);
    put_cell(out, 7, 2, lap_ratio(marker->measured_ns / 1e6, marker->measured), "");
    lap_text_put_char(out, '\n');
  }
  put_rest(out, style, summary->markers.count);
  lap_text_put_char(out, '\n');
}

// The program's own. The probe's counts have a shorter form.
static void put_counters(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  size_t count = 0, shown = 0;
  LAP_EACH (const lap_counter_summary, counter, summary->counters)
    count += lap_count_kind_of(summary, counter) == LAP_COUNT_KINDS;
  if (count == 0) return;
  put_heading(out, style, "Counters", "    frames       total        mean         max");
  LAP_EACH (const lap_counter_summary, counter, summary->counters) {
    if (lap_count_kind_of(summary, counter) < LAP_COUNT_KINDS ||
        shown++ >= shown_count_of(style, count))
      continue;
    put_name(out, style, counter->name);
    lap_text_printf(out, " %9llu %11.6g %11.4g %11.6g\n", (unsigned long long)counter->frames,
                    counter->total, lap_ratio(counter->total, counter->frames), counter->max);
  }
  put_rest(out, style, count);
  lap_text_put_char(out, '\n');
}

void lap_report_events(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  put_markers(out, summary, style);
  put_counters(out, summary, style);
}

// ---- JSON ----

static void put_marker_json(lap_json_writer *json, const lap_summary *summary,
                            const lap_marker_summary *marker) {
  lap_json_open_object(json, NULL);
  lap_json_put_str(json, "name", marker->name);
  lap_json_put_int(json, "frames", (int64_t)marker->frames);
  lap_json_put_int(json, "complete", (int64_t)marker->measured);
  lap_json_put_int(json, "over_budget", (int64_t)marker->over_budget);
  lap_json_put_double(json, "over_budget_percent",
                      lap_ratio(100.0 * (double)marker->over_budget, marker->measured), 6);
  lap_json_put_double(json, "over_budget_percent_without",
                      lap_overrun_percent_without(summary, marker), 6);
  lap_json_put_int(json, "next_over_budget", (int64_t)marker->next_over_budget);
  lap_json_put_double(json, "mean_frame_ms", lap_ratio(marker->measured_ns / 1e6, marker->measured),
                      6);
  lap_json_close_object(json);
}

static void put_counter_json(lap_json_writer *json, const lap_counter_summary *counter) {
  lap_json_open_object(json, NULL);
  lap_json_put_str(json, "name", counter->name);
  lap_json_put_int(json, "frames", (int64_t)counter->frames);
  lap_json_put_double(json, "total", counter->total, 6);
  lap_json_put_double(json, "mean", lap_ratio(counter->total, counter->frames), 6);
  lap_json_put_double(json, "max", counter->max, 6);
  lap_json_put_double(json, "first", counter->first, 6);
  lap_json_put_double(json, "last", counter->last, 6);
  lap_json_close_object(json);
}

static void put_viewport_json(lap_json_writer *json, const lap_frame_table *table,
                              const lap_viewport_totals *viewport) {
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "run", table->segments.items[viewport->segment].run);
  lap_json_put_str(json, "id", lap_frame_table_name(table, viewport->id));
  lap_json_put_string(json, "name",
                      viewport->name ? lap_frame_table_name(table, viewport->name).data : NULL);
  lap_json_put_int(json, "width", viewport->width > 0 ? viewport->width : LAP_UNKNOWN_NS);
  lap_json_put_int(json, "height", viewport->height > 0 ? viewport->height : LAP_UNKNOWN_NS);
  lap_json_put_int(json, "observations", (int64_t)viewport->observations);
  lap_json_put_int(json, "draw_requested", (int64_t)viewport->draws_requested);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    const lap_readings *readings = &viewport->readings[side];
    lap_json_open_object(json, side == LAP_SIDE_GPU ? "gpu" : "cpu");
    lap_json_put_int(json, "readings", (int64_t)readings->count);
    lap_json_put_double(json, "mean_ms", lap_ratio(readings->sum_ns / 1e6, readings->count), 6);
    lap_json_put_double(json, "mean_requested_ms",
                        lap_ratio(readings->requested_sum_ns / 1e6, readings->requested_count), 6);
    lap_json_put_ms(json, "max_ms", readings->count ? readings->max_ns : LAP_UNKNOWN_NS);
    lap_json_close_object(json);
  }
  lap_json_close_object(json);
}

void lap_report_game_json(lap_json_writer *json, const lap_summary *summary) {
  lap_json_open_array(json, "markers");
  LAP_EACH (const lap_marker_summary, marker, summary->markers)
    put_marker_json(json, summary, marker);
  lap_json_close_array(json);
  lap_json_open_array(json, "counters");
  LAP_EACH (const lap_counter_summary, counter, summary->counters) put_counter_json(json, counter);
  lap_json_close_array(json);
  lap_json_open_array(json, "viewports");
  LAP_EACH (const lap_viewport_totals, viewport, summary->viewports)
    put_viewport_json(json, summary->table, viewport);
  lap_json_close_array(json);
}
