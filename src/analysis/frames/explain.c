#include "analysis/frames/explain.h"

#include "engine/import/capture/side_files.h"
#include "engine/store/walk.h"

void lap_flag_threads(const lap_explaining *work, const lap_segment_info *segment, bool *threads) {
  const lap_trace *trace = work->trace;
  lap_text name = {0};
  lap_text_put(&name, LAP_SEGMENT_THREAD_PREFIX);
  if (segment)
    lap_put_process_id(&name, segment->run, lap_frame_table_name(trace->frames, segment->label));
  for (lap_walk mark = lap_walk_all(trace, LAP_KIND_INSTANTS); lap_walk_next(&mark);)
    threads[mark.lane->thread] |=
        lap_str_is(lap_site_text(trace, mark.site, LAP_BY_CATEGORY), LAP_SEGMENT_THREAD_CATEGORY) &&
        (!segment ||
         lap_str_equal(lap_site_text(trace, mark.site, LAP_BY_NAME), lap_text_view(&name)));
  lap_text_free(&name);
}

// A browser's trace also has its own pages and other tabs. Of those processes, only the ones that
// ran a segment count. A script's threads have names, not numbers, and all count.
static bool flag_programs_threads(const lap_trace *trace, bool *threads) {
  bool *processes = calloc((size_t)trace->processes.count + 1, sizeof *processes);
  if (!processes) return false;
  bool has_marks = false;
  for (uint32_t i = 0; i < trace->threads.count; i++)
    processes[trace->threads.items[i].process] |= threads[i], has_marks |= threads[i];
  for (uint32_t i = 0; i < trace->threads.count; i++) {
    const lap_owner *thread = &trace->threads.items[i];
    threads[i] = !has_marks || processes[thread->process] ||
                 !lap_is_digit(*lap_texts_get(&trace->strings, thread->id).data);
  }
  free(processes);
  return true;
}

static bool rank_functions(lap_explaining *work) {
  const lap_summary *summary = work->summary;
  bool *threads = calloc((size_t)work->trace->threads.count + 1, sizeof *threads);
  if (!threads) return false;
  if (!summary->options.has_segment) lap_flag_threads(work, NULL, threads);
  LAP_EACH (const lap_segment_summary, own, summary->segments)
    if (summary->options.has_segment)
      lap_flag_threads(work, &summary->table->segments.items[own->segment], threads);
  const bool is_ranked =
      (summary->options.has_segment || flag_programs_threads(work->trace, threads)) &&
      lap_rank_functions(work, threads);
  free(threads);
  return is_ranked;
}

bool lap_explain(lap_summary *summary, const lap_trace *trace) {
  if (!summary->table->side_file_count) return true;
  lap_explaining work = {.summary = summary, .trace = trace};
  bool has_memory =
      lap_find_owners(&work) && rank_functions(&work) && lap_find_sampled_frame_time(&work);
  lap_judge_bound(summary);
  // Each walks the trace.
  enum { MOST_EXPLAINED_FRAMES = 100 };
  for (uint32_t i = 0; has_memory && i < LAP_MIN(summary->worst.count, MOST_EXPLAINED_FRAMES);
       i++) {
    has_memory = lap_break_frame_down(&work, summary->worst.items[i].worst);
    lap_explain_by_gpu_process(&work, summary->worst.items[i].worst);
  }
  has_memory = has_memory && lap_group_hitches(summary);
  free(work.owners);
  return has_memory && !summary->activity.names.failed && !summary->verdict.failed;
}
