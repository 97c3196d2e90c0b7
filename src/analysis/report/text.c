#include "analysis/report/report.h"
#include "base/utf8.h"
#include "capture/format.h"

#include <math.h>

enum {
  BAR_COLUMNS = 10,
  NUMBER_COLUMNS = 38,
  TRIANGLE_COLUMNS = 10,
  LEAST_NAME_COLUMNS = 36,
  MOST_SEGMENTS_SHOWN = 4
};

typedef struct {
  lap_text *out;
  const lap_summary *summary;
  const lap_report_style *style;
  size_t name_columns;
  bool has_triangles;
} printer;

static void put_padded(lap_text *out, lap_str text, size_t columns) {
  lap_text_repeat(out, " ", columns - lap_utf8_append_shown(out, text, columns));
}

// Ends a heading that starts at `start` of the output, so that column titles can follow.
static void pad_heading(const printer *to, size_t start) {
  const size_t used =
      lap_utf8_columns((lap_str){lap_text_c_string(to->out) + start, to->out->size - start});
  lap_text_repeat(to->out, " ", to->name_columns + 2 - LAP_MIN(used, to->name_columns + 2));
}

static void put_header(const printer *to) {
  const lap_frame_table *table = to->summary->table;
  const lap_frame_statistics *frames = &to->summary->frames;
  lap_text_put(to->out, LAP_BOLD(to->style));
  lap_utf8_append_shown(to->out,
                        table->target ? lap_frame_table_name(table, table->target)
                                      : lap_str_of(to->style->title),
                        to->style->columns);
  lap_text_printf(to->out, "%s\n", LAP_PLAIN(to->style));
  if (table->adapter) {
    lap_utf8_append_shown(to->out, lap_frame_table_name(table, table->adapter),
                          to->style->columns - 30);
    lap_text_put(to->out, table->is_software ? " (software, not a real GPU)\n" : "\n");
  }
  if (lap_has_warning(&table->warnings, LAP_FALLBACK_CODE))
    lap_text_printf(to->out, "%sThe machine's GPU was not used. The warning below says why.%s\n",
                    LAP_RED(to->style), LAP_PLAIN(to->style));
  lap_report_gpu_state(to->out, to->summary);
  if (table->renderer) {
    lap_text_put(to->out, "Renderer: ");
    lap_utf8_append_shown(to->out, lap_frame_table_name(table, table->renderer),
                          to->style->columns - 10);
    lap_text_put_char(to->out, '\n');
  }
  const uint32_t run_count = to->summary->runs.count;
  if (run_count) {
    lap_text_printf(to->out, "%u %s. A run is a burst of GPU work, up to its result.\n\n",
                    run_count, run_count == 1 ? "run" : "runs");
    return;
  }
  lap_text_printf(to->out, "%llu %s in %.1f s", (unsigned long long)frames->total,
                  to->summary->by_bursts ? "frames, which are bursts of submits,"
                  : frames->total == 1   ? "frame"
                                         : "frames",
                  frames->duration_ns / 1e9);
  if (lap_measured_count(frames) < frames->total)
    lap_text_printf(to->out, ": %llu measured", (unsigned long long)lap_measured_count(frames));
  if (frames->split) lap_text_printf(to->out, ", %llu split", (unsigned long long)frames->split);
  if (frames->complete < frames->total)
    lap_text_printf(to->out, ", %llu partial",
                    (unsigned long long)(frames->total - frames->complete));
  if (table->keeps_only_spikes)
    lap_text_printf(to->out, "\n%u kept in full, around spikes. Figures are of the whole run.",
                    to->summary->chosen.count);
  lap_text_put(to->out, "\n\n");
}

static void put_rates(const printer *to) {
  const lap_frame_statistics *frames = &to->summary->frames;
  if (to->summary->runs.count) lap_report_runs(to->out, to->summary, to->style);
  if (!lap_summary_has_budget(to->summary)) {
    lap_text_put_char(to->out, '\n');
    return;
  }
  if (isnan(frames->fps)) return;
  lap_text_printf(to->out, "%s%.1f fps%s   mean %.2f ms   p50 %.2f   p95 %.2f   p99 %.2f\n",
                  LAP_BOLD(to->style), frames->fps, LAP_PLAIN(to->style), frames->mean_ns / 1e6,
                  lap_ns_to_ms(frames->p50_ns), lap_ns_to_ms(frames->p95_ns),
                  lap_ns_to_ms(frames->p99_ns));
  if (lap_frame_table_is_of_log(to->summary->table))
    lap_text_printf(to->out, "1%% low %.1f fps: the rate over the slowest 1%% of the frames\n",
                    frames->low_1_percent_fps);
  lap_text_printf(to->out, "%s%llu over the ", frames->over_budget ? LAP_RED(to->style) : "",
                  (unsigned long long)frames->over_budget);
  if (frames->budget_ns != LAP_UNKNOWN_NS)
    lap_text_printf(to->out, "%g ms ", lap_ns_to_ms(frames->budget_ns));
  lap_text_printf(to->out, "budget (%.1f%%)%s\n", lap_overrun_percent(frames),
                  LAP_PLAIN(to->style));
  const lap_latency_summary *latency = &to->summary->latency;
  if (latency->p50_ns != LAP_UNKNOWN_NS)
    lap_text_printf(to->out, "From submit to finished: p50 %.2f ms   p95 %.2f\n",
                    lap_ns_to_ms(latency->p50_ns), lap_ns_to_ms(latency->p95_ns));
  lap_report_plot(to->out, to->summary, to->style);
  lap_text_put_char(to->out, '\n');
}

static void put_bar(const printer *to, double share) {
  static const char *const EIGHTHS[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const size_t steps = (size_t)round(fmin(share, 1) * BAR_COLUMNS * 8);
  if (steps == 0) return;
  lap_text_printf(to->out, "  %s", LAP_CYAN(to->style));
  lap_text_repeat(to->out, "█", steps / 8);
  lap_text_printf(to->out, "%s%s", EIGHTHS[steps % 8], LAP_PLAIN(to->style));
}

static void put_part(const printer *to, const lap_part_mean *part, double whole_ns,
                     bool has_triangles) {
  lap_text_put(to->out, "  ");
  put_padded(to->out, part->name, to->name_columns);
  lap_text_printf(to->out, " %9.3f %6.*f", part->mean_ns / 1e6,
                  part->calls == round(part->calls) || part->calls >= 1000 ? 0 : 2, part->calls);
  if (has_triangles && part->triangles > 0)
    lap_text_printf(to->out, " %*.0f", TRIANGLE_COLUMNS - 1, part->triangles);
  else if (has_triangles)
    lap_text_repeat(to->out, " ", TRIANGLE_COLUMNS);
  if (whole_ns > 0) {
    lap_text_printf(to->out, " %5.1f%%", 100 * part->mean_ns / whole_ns);
    put_bar(to, part->mean_ns / whole_ns);
  }
  lap_text_put_char(to->out, '\n');
}

static void put_rest(const printer *to, lap_side side, size_t shown_count) {
  const lap_side_summary *means = &to->summary->sides[side];
  lap_text name = {0};
  lap_text_printf(&name, "and %zu more (--top N shows them)", means->parts.count - shown_count);
  lap_part_mean rest = {.name = lap_text_view(&name)};
  for (size_t i = shown_count; i < means->parts.count; i++) {
    rest.mean_ns += means->parts.items[i].mean_ns;
    rest.calls += means->parts.items[i].calls;
    rest.triangles += means->parts.items[i].triangles;
  }
  // CPU scopes may nest, so they are never added up.
  if (side == LAP_SIDE_GPU)
    put_part(to, &rest, means->mean_total_ns, to->has_triangles);
  else
    lap_text_printf(to->out, "  %s\n", lap_text_c_string(&name));
  lap_text_free(&name);
}

static size_t shown_count_of(const printer *to, lap_side side) {
  const size_t count = to->summary->sides[side].parts.count;
  return count == to->style->most_parts + 1 ? count : LAP_MIN(count, to->style->most_parts);
}

static void put_side(const printer *to, lap_side side) {
  const lap_side_summary *means = &to->summary->sides[side];
  const bool is_gpu = side == LAP_SIDE_GPU, has_triangles = is_gpu && to->has_triangles;
  const char *unit = lap_summary_unit(to->summary);
  lap_text_put(to->out, LAP_BOLD(to->style));
  const size_t start = to->out->size;
  lap_text_put(to->out, is_gpu ? "GPU" : "CPU");
  if (means->parts.count == 0) {
    lap_text_printf(to->out, "%s  no times\n\n", LAP_PLAIN(to->style));
    return;
  }
  if (isnan(means->mean_total_ns))
    lap_text_put(to->out, "  scopes, inclusive: never a sum");
  else if (is_gpu)
    lap_text_printf(to->out, "  %.2f ms busy, %llu %s%s", means->mean_total_ns / 1e6,
                    (unsigned long long)means->frame_count, unit,
                    means->frame_count == 1 ? "" : "s");
  else
    lap_text_printf(to->out, "  %.2f ms %s", means->mean_total_ns / 1e6,
                    lap_frame_table_is_of_log(to->summary->table) ? "busy" : "in callbacks");
  pad_heading(to, start);
  lap_text_printf(to->out, "%s%s%*s%s  calls%s  of %s%s\n", LAP_PLAIN(to->style),
                  LAP_DIM(to->style), 10 - (int)strlen(unit), "ms/", unit,
                  has_triangles ? " triangles" : "",
                  is_gpu ? "busy" : lap_summary_usual_name(to->summary), LAP_PLAIN(to->style));
  const size_t shown_count = shown_count_of(to, side);
  for (size_t i = 0; i < shown_count; i++)
    put_part(to, &means->parts.items[i],
             is_gpu ? means->mean_total_ns : lap_summary_usual_ns(to->summary), has_triangles);
  if (shown_count < means->parts.count) put_rest(to, side, shown_count);
  lap_text_put_char(to->out, '\n');
}

void lap_report_segment_id(lap_text *out, const lap_frame_table *table, uint32_t index) {
  if (table->run_count > 1) lap_text_printf(out, "%u.", table->segments.items[index].run);
  lap_text_printf(out, "%lld", (long long)table->segments.items[index].id);
}

static void put_segments(const printer *to) {
  const lap_summary *summary = to->summary;
  if (summary->segments.count < 2) return;
  lap_text_printf(to->out, "%sSegments%s (--segment N reports on one)\n", LAP_BOLD(to->style),
                  LAP_PLAIN(to->style));
  const size_t shown_count =
      LAP_MIN(summary->segments.count, LAP_MAX(MOST_SEGMENTS_SHOWN, to->style->most_parts));
  for (const lap_segment_summary *own = summary->segments.items;
       own < summary->segments.items + shown_count; own++) {
    const lap_segment_info *segment = &summary->table->segments.items[own->segment];
    const size_t line_start = to->out->size;
    lap_text id = {0};
    lap_report_segment_id(&id, summary->table, own->segment);
    lap_text_printf(to->out, "  %-2s %6llu frames ", lap_text_c_string(&id),
                    (unsigned long long)own->frames.total);
    lap_text_free(&id);
    if (isnan(own->frames.fps))
      lap_text_printf(to->out, "%6s fps", "-");
    else
      lap_text_printf(to->out, "%6.1f fps", own->frames.fps);
    lap_text_printf(to->out, " %4llu over", (unsigned long long)own->frames.over_budget);
    if (own->frames.max_ns != LAP_UNKNOWN_NS && !segment->url)
      lap_text_printf(to->out, " (%4.1f%%), worst %.1f ms", lap_overrun_percent(&own->frames),
                      lap_ns_to_ms(own->frames.max_ns));
    lap_text place = {0};
    if (segment->url)
      lap_text_printf(&place, "%s ", lap_frame_table_name(summary->table, segment->context).data);
    lap_text_append(
        &place, lap_frame_table_name(summary->table, segment->url ? segment->url : segment->scene));
    const size_t used = to->out->size - line_start + 2;
    if (place.size && used + 8 < to->style->columns) {
      lap_text_put(to->out, "  ");
      lap_utf8_append_shown(to->out, lap_text_view(&place), to->style->columns - used);
    }
    lap_text_free(&place);
    lap_text_put_char(to->out, '\n');
  }
  if (shown_count < summary->segments.count)
    lap_text_printf(to->out, "  and %zu more\n", summary->segments.count - shown_count);
  lap_text_put_char(to->out, '\n');
}

void lap_report_text(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  printer to = {out, summary, style, LEAST_NAME_COLUMNS, summary->table->part_triangles.count};
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
    for (size_t i = 0; i < shown_count_of(&to, side); i++)
      to.name_columns =
          LAP_MAX(to.name_columns, lap_utf8_columns(summary->sides[side].parts.items[i].name));
  to.name_columns = LAP_MIN(to.name_columns, style->columns - NUMBER_COLUMNS -
                                                 (to.has_triangles ? TRIANGLE_COLUMNS : 0));
  put_header(&to);
  lap_report_errors(out, summary, style);
  if (!summary->frames.total && summary->activity.functions.count) {
    lap_report_functions(out, summary, style);
    lap_text_put(out, "There are no frames, as the program made no use of WebGPU.\n");
    return;
  }
  put_rates(&to);
  lap_report_histogram(out, summary, style);
  if (summary->sides[LAP_SIDE_GPU].parts.count || !summary->viewports.count)
    put_side(&to, LAP_SIDE_GPU);
  lap_report_draws(out, summary, style);
  put_side(&to, LAP_SIDE_CPU);
  lap_report_viewports(out, summary, style);
  lap_report_events(out, summary, style);
  lap_report_functions(out, summary, style);
  lap_report_frame_work(out, summary, style);
  lap_report_stutters(out, summary, style);
  lap_report_findings(out, summary, style);
  put_segments(&to);
  lap_report_paragraph(out, lap_text_view(&summary->verdict), "", style->columns);
}
