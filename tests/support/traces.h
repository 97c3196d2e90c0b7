// Helpers for tests that load traces.
#ifndef LAP_TESTS_TRACES_H
#define LAP_TESTS_TRACES_H

#include "engine/store/store.h"
#include "gpulap/query.h"
#include "support/testing.h"

// Each fails the test if the text is refused. In `quoted`, ' stands for ".
lap_trace *load_text(lap_str text, const lap_trace_options *options);
lap_trace *load_quoted(const char *quoted);
lap_trace *load_case(const char *name);
// The message for a text that must be refused; valid until the next call.
const char *refusal_of(lap_str text, const lap_trace_options *options);
// Valid until the next call.
lap_str unquote(const char *quoted);

// "key count sum self; ..." in the order of the keys' labels; valid until the next call.
lap_str totals_of(const lap_trace *trace, lap_kind kind, lap_dimension by);
#define assert_totals(trace, kind, by, expected)                                                   \
  assert_text_equal(totals_of(trace, LAP_KIND_##kind, LAP_BY_##by), expected)
uint64_t warning_count(const lap_trace *trace, const char *code);
// Replaces `out` with the trace in a format.
void export_text(const lap_trace *trace, lap_trace_format format, lap_kind kind, lap_text *out);

#endif
