#include "analysis/report/report.h"
#include "capture/format.h"

enum { DEFAULT_WORST_FRAMES = 1000 };

static const char *const BOUND_NAMES[] = {"unknown", "cpu", "gpu", "paced"};

static void put_mean_ms(lap_json_writer *json, const char *key, double mean_ns) {
  lap_json_put_double(json, key, mean_ns / 1e6, 6);
}

static void put_name(lap_json_writer *json, const char *key, const lap_frame_table *table,
                     lap_string_id name) {
  if (name)
    lap_json_put_str(json, key, lap_frame_table_name(table, name));
  else
    lap_json_put_null(json, key);
}

static void put_frames(lap_json_writer *json, const lap_frame_statistics *frames) {
  lap_json_open_object(json, "frames");
  lap_json_put_int(json, "total", (int64_t)frames->total);
  lap_json_put_int(json, "complete", (int64_t)frames->complete);
  lap_json_put_int(json, "split", (int64_t)frames->split);
  lap_json_put_int(json, "over_budget", (int64_t)frames->over_budget);
  lap_json_put_double(json, "over_budget_percent", lap_overrun_percent(frames), 6);
  lap_json_put_ms(json, "budget_ms", frames->budget_ns);
  lap_json_put_double(json, "fps", frames->fps, 6);
  lap_json_put_double(json, "low_1_percent_fps", frames->low_1_percent_fps, 6);
  put_mean_ms(json, "mean_ms", frames->mean_ns);
  lap_json_put_ms(json, "p50_ms", frames->p50_ns);
  lap_json_put_ms(json, "p95_ms", frames->p95_ns);
  lap_json_put_ms(json, "p99_ms", frames->p99_ns);
  lap_json_put_ms(json, "max_ms", frames->max_ns);
  lap_json_close_object(json);
}

static void put_side(lap_json_writer *json, const lap_summary *summary, lap_side side) {
  const lap_side_summary *means = &summary->sides[side];
  lap_json_open_object(json, lap_side_names[side]);
  if (side == LAP_SIDE_GPU) {
    lap_json_put_int(json, "timed_frames", (int64_t)means->frame_count);
    lap_json_put_int(json, "clock_step_ns",
                     summary->table->clock_step_ns ? summary->table->clock_step_ns
                                                   : LAP_UNKNOWN_NS);
    lap_json_put_int(json, "alignment_ns",
                     summary->table->alignment_ns ? summary->table->alignment_ns : LAP_UNKNOWN_NS);
    lap_json_open_object(json, "latency_ms");
    lap_json_put_ms(json, "p50", summary->latency.p50_ns);
    lap_json_put_ms(json, "p95", summary->latency.p95_ns);
    lap_json_close_object(json);
  }
  put_mean_ms(json, side == LAP_SIDE_GPU ? "busy_ms" : "callbacks_ms", means->mean_total_ns);
  lap_json_open_array(json, "parts");
  LAP_EACH (const lap_part_mean, part, means->parts) {
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", part->name);
    put_mean_ms(json, "ms", part->mean_ns);
    lap_json_put_double(json, "calls", part->calls, 6);
    if (part->triangles > 0) lap_json_put_double(json, "triangles", part->triangles, 1);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
  lap_json_close_object(json);
}

static void put_worst_frame(lap_json_writer *json, const lap_summary *summary,
                            const lap_worst_frame *worst) {
  const lap_table_frame *frame = lap_summary_frame(summary, worst->frame);
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "run", summary->table->segments.items[frame->segment].run);
  lap_json_put_int(json, "segment", summary->table->segments.items[frame->segment].id);
  lap_json_put_int(json, "engine_frame", frame->engine_frame);
  lap_json_put_ms(json, "start_ms", lap_frame_table_time_ns(summary->table, frame->start_ns));
  lap_json_put_ms(json, "frame_ms", frame->frame_ns);
  lap_json_put_bool(json, "split", frame->split);
  lap_json_open_array(json, "markers");
  for (uint32_t i = 0; i < frame->markers.count; i++)
    put_name(json, NULL, summary->table, summary->table->markers.items[frame->markers.first + i]);
  lap_json_close_array(json);
  lap_json_open_array(json, "cpu");
  for (uint32_t i = 0; i < frame->parts[LAP_SIDE_CPU].count; i++) {
    const lap_part *part = &summary->table->parts.items[frame->parts[LAP_SIDE_CPU].first + i];
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", lap_frame_table_name(summary->table, part->name));
    lap_json_put_ms(json, "ms", part->duration_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
  lap_report_causes_json(json, summary, worst);
  lap_report_breakdown_json(json, summary, worst);
  lap_json_open_array(json, "grew");
  for (const lap_growth *growth = worst->growths; growth < worst->growths + worst->growth_count;
       growth++) {
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "side", lap_side_names[growth->side]);
    lap_json_put_str(json, "name", lap_frame_table_name(summary->table, growth->name));
    lap_json_put_ms(json, "ms", growth->growth_ns);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
  lap_json_close_object(json);
}

static void put_gap(lap_json_writer *json, const lap_frame_table *table,
                    const lap_gap_totals *gap) {
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "run", table->segments.items[gap->segment].run);
  lap_json_put_int(json, "segment", table->segments.items[gap->segment].id);
  lap_json_put_ms(json, "start_ms", lap_frame_table_time_ns(table, gap->start_ns));
  lap_json_put_ms(json, "end_ms", lap_frame_table_time_ns(table, gap->end_ns));
  lap_json_put_int(json, "frames", (int64_t)gap->frames);
  put_mean_ms(json, "mean_ms", lap_ratio(gap->measured_ns, gap->measured));
  lap_json_put_ms(json, "max_ms", gap->max_ns);
  lap_json_close_object(json);
}

static void put_spikes(lap_json_writer *json, const lap_summary *summary) {
  if (!summary->table->keeps_only_spikes) return;
  lap_json_open_object(json, "spikes");
  lap_json_put_int(json, "kept_frames", summary->chosen.count);
  lap_json_put_int(json, "omitted_frames", (int64_t)summary->frames.omitted);
  lap_json_open_array(json, "frames");
  LAP_EACH (const lap_worst_frame, spike, summary->long_frames)
    put_worst_frame(json, summary, spike);
  lap_json_close_array(json);
  lap_json_open_array(json, "gaps");
  LAP_EACH (const uint32_t, index, summary->gaps)
    put_gap(json, summary->table, lap_summary_gap(summary, *index));
  lap_json_close_array(json);
  lap_report_histogram_json(json, summary);
  lap_json_close_object(json);
}

static void put_segment(lap_json_writer *json, const lap_frame_table *table,
                        const lap_segment_summary *summary) {
  const lap_segment_info *segment = &table->segments.items[summary->segment];
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "run", segment->run);
  lap_json_put_int(json, "segment", segment->id);
  put_name(json, "context", table, segment->context);
  put_name(json, "url", table, segment->url);
  put_name(json, "scene", table, segment->scene);
  lap_json_put_int(json, "worst_engine_frame", summary->frames.worst_engine_frame);
  put_frames(json, &summary->frames);
  lap_json_close_object(json);
}

void lap_report_put_members(lap_json_writer *json, const lap_summary *summary) {
  put_name(json, "target", summary->table, summary->table->target);
  put_name(json, "adapter", summary->table, summary->table->adapter);
  lap_json_put_ms(json, "origin_ms", summary->table->origin_ns);
  put_frames(json, &summary->frames);
  lap_report_runs_json(json, summary);
  put_side(json, summary, LAP_SIDE_GPU);
  lap_report_draws_json(json, summary);
  put_side(json, summary, LAP_SIDE_CPU);
  lap_json_put_string(json, "bound", BOUND_NAMES[summary->bound]);
  lap_json_put_str(json, "verdict", lap_text_view(&summary->verdict));
  lap_json_open_array(json, "worst_frames");
  uint32_t left = summary->options.most_worst ? summary->options.most_worst : DEFAULT_WORST_FRAMES;
  LAP_EACH (const lap_ranked_frame, ranked, summary->worst)
    if (left && !lap_summary_frame(summary, ranked->worst->frame)->split) {
      put_worst_frame(json, summary, ranked->worst);
      left--;
    }
  lap_json_close_array(json);
  lap_report_hitches_json(json, summary);
  lap_report_frame_work_json(json, summary);
  lap_json_open_array(json, "segments");
  LAP_EACH (const lap_segment_summary, segment, summary->segments)
    put_segment(json, summary->table, segment);
  lap_json_close_array(json);
  put_spikes(json, summary);
  lap_report_functions_json(json, summary);
  lap_report_game_json(json, summary);
  lap_report_health_json(json, summary);
  lap_warnings_put_json(json, &summary->warnings);
}

void lap_report_json(lap_text *out, const lap_summary *summary) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_report_put_members(&json, summary);
  lap_json_close_object(&json);
  lap_json_end_line(&json);
}
