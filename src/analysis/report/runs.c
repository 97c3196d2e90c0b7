// The runs of a program whose frames are bursts, as text and as JSON.
#include "analysis/report/report.h"

void lap_report_runs(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  const lap_run_summary *runs = &summary->runs;
  const uint32_t cold_count = runs->cold_frames.count;
  lap_text_printf(out, "%s%s%s  %.2f ms", LAP_BOLD(style),
                  runs->count == 1  ? "The run"
                  : cold_count == 1 ? "First run"
                                    : "First runs",
                  LAP_PLAIN(style), lap_ns_to_ms(runs->cold_ns));
  if (cold_count > 1) lap_text_printf(out, " in the longest of %u", cold_count);
  lap_text_put(out, runs->warm_count ? ", cold\n" : ", cold. Run it again to see warm times.\n");
  if (runs->warm_count)
    lap_text_printf(
        out, "%sWarm runs%s  %.2f ms p50   mean %.2f   p95 %.2f   max %.2f   (%u measured)\n",
        LAP_BOLD(style), LAP_PLAIN(style), lap_ns_to_ms(runs->p50_ns), runs->mean_ns / 1e6,
        lap_ns_to_ms(runs->p95_ns), lap_ns_to_ms(runs->max_ns), runs->warm_count);
  if (runs->count > 1 && runs->pause_ns / (runs->count - 1) >= LAP_MS_NS)
    lap_text_printf(out, "The pauses between runs are left out. The mean one is %.1f ms.\n",
                    runs->pause_ns / (runs->count - 1) / 1e6);
}

void lap_report_runs_json(lap_json_writer *json, const lap_summary *summary) {
  const lap_run_summary *runs = &summary->runs;
  if (!runs->count) return;
  lap_json_open_object(json, "runs");
  lap_json_put_int(json, "total", runs->count);
  lap_json_put_int(json, "cold", runs->cold_frames.count);
  lap_json_put_ms(json, "cold_ms", runs->cold_ns);
  lap_json_put_int(json, "warm", runs->warm_count);
  lap_json_put_double(json, "mean_ms", runs->mean_ns / 1e6, 6);
  lap_json_put_ms(json, "p50_ms", runs->p50_ns);
  lap_json_put_ms(json, "p95_ms", runs->p95_ns);
  lap_json_put_ms(json, "max_ms", runs->max_ns);
  lap_json_put_double(json, "pause_ms", runs->pause_ns / 1e6, 6);
  lap_json_close_object(json);
}
