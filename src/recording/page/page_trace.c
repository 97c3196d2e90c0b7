#include "recording/page/page_trace.h"

#include "os/clock.h"
#include "os/interrupts.h"

// The browser is silent while it turns its buffer into JSON.
#define LONGEST_SILENCE_NS (180 * LAP_SECOND_NS)

void lap_page_trace_begin_saving(lap_page_trace *trace) {
  trace->interrupts = lap_interrupt_count();
  trace->heard_ns = lap_monotonic_ns();
  if (lap_side_file_create(&trace->file, &trace->tracing.error))
    lap_tracing_end(&trace->tracing, trace->file.output.fd);
}

bool lap_page_trace_is_saving(lap_page_trace *trace) {
  lap_tracing *tracing = &trace->tracing;
  if (tracing->phase != LAP_TRACING_FLUSHING) return false;
  if (tracing->size_bytes != trace->seen_bytes) trace->heard_ns = lap_monotonic_ns();
  trace->seen_bytes = tracing->size_bytes;
  if (tracing->cdp->is_closed)
    return LAP_FAIL(&tracing->error, "the browser %s", lap_cdp_why_closed(tracing->cdp));
  if (lap_interrupt_count() != trace->interrupts) return LAP_FAIL(&tracing->error, "interrupted");
  return lap_monotonic_ns() - trace->heard_ns < LONGEST_SILENCE_NS ||
         LAP_FAIL(&tracing->error, "the browser stopped answering");
}

void lap_page_trace_finish(lap_page_trace *trace, lap_capture_writer *writer) {
  lap_tracing *tracing = &trace->tracing;
  const bool is_kept =
      tracing->size_bytes &&
      lap_side_file_keep(&trace->file, writer,
                         &(lap_side_file_facts){.kind = "chrome_trace",
                                                .offset_ns = trace->is_remote
                                                                 ? LAP_UNKNOWN_NS
                                                                 : -writer->started_monotonic_ns},
                         &tracing->error);
  if (lap_error_is_set(&tracing->error))
    lap_capture_writer_notice(writer, 0, "trace_failed", "The Chrome trace is %s: %s.",
                              is_kept ? "cut short" : "missing", tracing->error.message);
  if (tracing->lost_data)
    lap_capture_writer_notice(writer, 0, "trace_data_loss",
                              "Chrome lost trace events, as when its buffer is full. Record for "
                              "less time, or fewer categories.");
}

void lap_page_trace_free(lap_page_trace *trace) {
  lap_tracing_free(&trace->tracing);
  lap_side_file_free(&trace->file);
}
