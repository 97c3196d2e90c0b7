// The long frames and their causes, as text.
#include "analysis/report/report.h"
#include "base/utf8.h"

enum { CAUSE_COLUMN = 24, BRIEF_LIST = 3, SHOWN_CAUSES = 3, TIME_COLUMNS = 11 };

typedef struct {
  lap_text *out;
  const lap_summary *summary;
  const lap_report_style *style;
  uint32_t most_causes; // of a frame
  bool has_unexplained; // among the frames that are shown
} printer;

void lap_report_cause(lap_text *out, const lap_frame_table *table, const lap_cause *cause) {
  if (!cause->name && cause->kind == LAP_CAUSE_COMPILE)
    lap_text_put(out, "compiled shaders in the browser's GPU process");
  else if (!cause->name && cause->kind == LAP_CAUSE_GPU)
    lap_text_put(out, "other work in the browser's GPU process");
  else if (cause->kind == LAP_CAUSE_UNEXPLAINED && cause->site == LAP_IN_QUEUE)
    lap_text_put(out, "unexplained: the GPU was late to start on it");
  else if (cause->kind == LAP_CAUSE_SCRIPT &&
           lap_str_is(lap_frame_table_name(table, cause->name), LAP_RUNNING_NOTE))
    lap_text_put(out, "CPU work on the " LAP_RUNNING_NOTE);
  else if (lap_frame_table_is_of_log(table) && cause->name)
    lap_text_printf(out, "%s %s", cause->kind == LAP_CAUSE_GPU ? "GPU" : "CPU",
                    lap_frame_table_name(table, cause->name).data);
  else
    lap_put_cause(out, cause, &table->names);
}

const char *lap_report_next_step(const lap_summary *summary, const lap_worst_frame *worst) {
  const lap_frame_table *table = summary->table;
  const lap_table_frame *frame = lap_summary_frame(summary, worst->frame);
  const lap_str context =
      lap_frame_table_name(table, table->segments.items[frame->segment].context);
  if (lap_frame_table_is_of_log(table) || table->is_from_spans)
    return "This file holds no evidence of causes. Record the program with gpulap record.";
  if (table->side_file_count)
    return "Look at that frame in gpulap view, to see what each thread did.";
  if (lap_frame_display_wait_ns(table, frame) > frame->frame_ns / 2)
    return "The program was blocked in acquire or present, so look at the window system and the "
           "driver.";
  if (!context.size || lap_str_is(context, "process"))
    return "Put scopes around more of the program's code, with the SDK.";
  return "Close other busy programs, and record again with --trace to see the browser's own work.";
}

// As hours, minutes and seconds since the trace's first event.
static void put_moment(const printer *to, const lap_table_frame *frame) {
  const int64_t time_ns = lap_frame_table_time_ns(to->summary->table, frame->start_ns);
  if (time_ns != LAP_UNKNOWN_NS) {
    const long long seconds = LAP_MAX(time_ns, 0) / LAP_SECOND_NS;
    lap_text_printf(to->out, "%lld:%02lld:%02lld  ", seconds / 3600, seconds / 60 % 60,
                    seconds % 60);
  }
  if (frame->split) lap_text_put(to->out, "(split) ");
}

static void put_causes(printer *to, const lap_worst_frame *worst, size_t first_column) {
  lap_text words = {0};
  for (uint32_t i = 0; i < LAP_MIN(worst->cause_count, to->most_causes); i++) {
    const lap_cause *cause = &worst->causes[i];
    if (cause->duration_ns < worst->causes->duration_ns / 5) break;
    to->has_unexplained |= cause->kind == LAP_CAUSE_UNEXPLAINED;
    lap_text_clear(&words);
    lap_report_cause(&words, to->summary->table, cause);
    if (i) lap_text_repeat(to->out, " ", first_column);
    lap_utf8_append_shown(to->out, lap_text_view(&words),
                          LAP_MAX(to->style->columns, first_column + 32) - first_column -
                              TIME_COLUMNS);
    lap_text_printf(to->out, " (%.0f ms)\n", lap_ns_to_ms(cause->duration_ns));
  }
  to->out->failed |= words.has_ever_failed;
  lap_text_free(&words);
}

static void put_markers(const printer *to, const lap_table_frame *frame) {
  if (frame->markers.count == 0) return;
  const lap_frame_table *table = to->summary->table;
  lap_text names = {0};
  for (uint32_t i = 0; i < frame->markers.count; i++) {
    lap_text_put(&names, i ? ", " : "marked ");
    lap_text_append(&names,
                    lap_frame_table_name(table, table->markers.items[frame->markers.first + i]));
  }
  lap_text_repeat(to->out, " ", CAUSE_COLUMN);
  lap_utf8_append_shown(to->out, lap_text_view(&names), to->style->columns - CAUSE_COLUMN);
  lap_text_put_char(to->out, '\n');
  lap_text_free(&names);
}

static void put_long_frame(printer *to, const lap_worst_frame *worst) {
  const lap_summary *summary = to->summary;
  const lap_table_frame *frame = lap_summary_frame(summary, worst->frame);
  const size_t start = to->out->size;
  lap_text name = {0};
  if (summary->segments.count > 1) {
    lap_report_segment_id(&name, summary->table, frame->segment);
    lap_text_put_char(&name, ':');
  }
  lap_text_printf(
      &name, "#%lld",
      (long long)(frame->engine_frame == LAP_UNKNOWN_NS ? worst->frame : frame->engine_frame));
  lap_text_printf(to->out, "  %-8s %8.2f ms  ", lap_text_c_string(&name),
                  lap_ns_to_ms(frame->frame_ns));
  lap_text_free(&name);
  if (summary->table->keeps_only_spikes) put_moment(to, frame);
  put_causes(to, worst, to->out->size - start);
  if (summary->runs.count && frame->run_ns && frame->run_ns < frame->frame_ns / 2)
    lap_text_printf(to->out, "%*sthe run took %.2f ms; the rest came before the next one\n",
                    CAUSE_COLUMN, "", lap_ns_to_ms(frame->run_ns));
  if (worst->breakdown.count) {
    lap_text_repeat(to->out, " ", CAUSE_COLUMN);
    lap_report_breakdown(to->out, summary, worst, to->style->columns - CAUSE_COLUMN);
    lap_text_put_char(to->out, '\n');
  }
  put_markers(to, frame);
}

static bool is_among(const lap_worst_frame *worst, bool is_startup) {
  return !worst->is_paced && worst->is_startup == is_startup;
}

static size_t count_of(const lap_summary *summary, bool is_startup) {
  size_t count = 0;
  LAP_EACH (const lap_worst_frame, worst, summary->long_frames)
    count += is_among(worst, is_startup);
  return count;
}

// The longest frames, in the order of time.
static void put_frames(printer *to, bool is_startup, size_t most) {
  const lap_summary *summary = to->summary;
  const lap_ranked_frame *last = NULL;
  size_t count = 0;
  LAP_EACH (const lap_ranked_frame, ranked, summary->worst)
    if (is_among(ranked->worst, is_startup) && ++count <= most) last = ranked;
  LAP_EACH (const lap_worst_frame, worst, summary->long_frames) {
    const int64_t frame_ns = lap_summary_frame(summary, worst->frame)->frame_ns;
    if (last && is_among(worst, is_startup) &&
        (frame_ns > last->frame_ns || (frame_ns == last->frame_ns && worst <= last->worst)))
      put_long_frame(to, worst);
  }
  if (count > most)
    lap_text_printf(to->out, "  and %zu shorter (--worst N shows them)\n", count - most);
}

static void put_heading(const printer *to, const char *title, size_t count) {
  lap_text_printf(to->out, "%s%s:%s ", LAP_BOLD(to->style), title, LAP_PLAIN(to->style));
  if (!lap_summary_has_budget(to->summary)) {
    if (count)
      lap_text_printf(to->out, "%zu %s far longer than the usual one", count,
                      count == 1 ? "run" : "runs");
    else
      lap_text_put(to->out, "none");
    return;
  }
  if (count)
    lap_text_printf(to->out, "%zu %s over ", count, count == 1 ? "frame" : "frames");
  else
    lap_text_printf(to->out, "none. No %sframe is over ",
                    count_of(to->summary, true) ? "later " : "");
  if (to->summary->frames.budget_ns == LAP_UNKNOWN_NS)
    lap_text_put(to->out, "budget");
  else
    lap_text_printf(to->out, "%g ms", lap_ns_to_ms(to->summary->frames.budget_ns));
}

static int64_t steady_ns_of(const lap_hitch *hitch) {
  return hitch->sum.duration_ns - hitch->startup_ns;
}

// The one with the most time after the start-up, of those that rank below `last`; or NULL.
static const lap_hitch *next_hitch(const lap_summary *summary, const lap_hitch *last) {
  const lap_hitch *next = NULL;
  LAP_EACH (const lap_hitch, hitch, summary->hitches) {
    const int64_t own_ns = steady_ns_of(hitch);
    if (own_ns > (next ? steady_ns_of(next) : 0) &&
        (!last || own_ns < steady_ns_of(last) || (own_ns == steady_ns_of(last) && hitch > last)))
      next = hitch;
  }
  return next;
}

static void put_hitches(printer *to, size_t most) {
  lap_text words = {0};
  lap_text_printf(to->out, "%s  By cause   frames%s\n", LAP_DIM(to->style), LAP_PLAIN(to->style));
  for (const lap_hitch *hitch = NULL; most-- && (hitch = next_hitch(to->summary, hitch));) {
    const int64_t steady_ns = steady_ns_of(hitch);
    to->has_unexplained |= hitch->sum.kind == LAP_CAUSE_UNEXPLAINED;
    lap_cause mean = hitch->sum;
    mean.bytes /= hitch->frames;
    lap_text_clear(&words);
    lap_report_cause(&words, to->summary->table, &mean);
    lap_text_printf(to->out, "  %7.0f ms %6u     ", lap_ns_to_ms(steady_ns),
                    hitch->frames - hitch->startup_frames);
    lap_utf8_append_shown(to->out, lap_text_view(&words), to->style->columns - CAUSE_COLUMN);
    lap_text_put_char(to->out, '\n');
  }
  lap_text_free(&words);
}

static void put_next_step(const printer *to) {
  LAP_EACH (const lap_ranked_frame, ranked, to->summary->worst)
    for (uint32_t i = 0; i < ranked->worst->cause_count; i++) {
      if (ranked->worst->causes[i].kind != LAP_CAUSE_UNEXPLAINED) continue;
      lap_text sentence = {0};
      lap_text_printf(&sentence, "For unexplained time: %s",
                      lap_report_next_step(to->summary, ranked->worst));
      lap_report_paragraph(to->out, lap_text_view(&sentence), "  ", to->style->columns);
      lap_text_free(&sentence);
      return;
    }
}

void lap_report_stutters(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  if (!lap_measured_count(&summary->frames) && !summary->long_frames.count) return;
  printer to = {out, summary, style, SHOWN_CAUSES, false};
  const size_t asked = summary->options.most_worst, most = asked ? asked : style->most_parts;
  const size_t startup_count = count_of(summary, true), count = count_of(summary, false);
  const size_t paced_count = summary->long_frames.count - startup_count - count;
  if (startup_count) {
    put_heading(&to, "Start-up", startup_count);
    lap_text_put_char(out, '\n');
    put_frames(&to, true, asked ? asked : BRIEF_LIST);
  }
  const char *title = summary->table->keeps_only_spikes ? "Spikes"
                      : summary->runs.count             ? "Slow runs"
                                                        : "Stutters";
  if (!count && (paced_count || (summary->frames.over_budget > startup_count &&
                                 lap_summary_has_budget(summary)))) {
    lap_text_printf(out, "%s%s:%s none%s\n", LAP_BOLD(style), title, LAP_PLAIN(style),
                    paced_count ? "." : " that were kept.");
  } else {
    // Where most frames are long, none of them is a stutter.
    const bool is_usual = count > lap_measured_count(&summary->frames) / 2 && count > most;
    put_heading(&to, is_usual ? "Slow throughout" : title, count);
    lap_text_put(out, count ? "\n" : ".\n");
    const bool is_brief = is_usual && !asked;
    if (is_brief) to.most_causes = 1;
    put_frames(&to, false, is_brief ? BRIEF_LIST : most);
    if (count > most) put_hitches(&to, is_brief ? BRIEF_LIST : style->most_parts);
  }
  if (paced_count)
    lap_text_printf(out, "  In %zu long %s, the program chose to wait.\n", paced_count,
                    paced_count == 1 ? "frame" : "frames");
  if (to.has_unexplained) put_next_step(&to);
  if (summary->table->side_file_count && summary->table->alignment_ns)
    lap_text_printf(out, "  %sGPU passes are placed on the CPU's clock to within %.2f ms.%s\n",
                    LAP_DIM(style), lap_ns_to_ms(summary->table->alignment_ns), LAP_PLAIN(style));
  lap_text_put_char(out, '\n');
}
