// Helpers for tests that ask a view what its page would.
#ifndef LAP_TESTS_VIEWS_H
#define LAP_TESTS_VIEWS_H

#include "support/traces.h"
#include "viewer/server/viewed_trace.h"

// Each fails the test if the text is refused. In `quoted`, ' stands for ".
lap_viewed_trace view_text(lap_str text, lap_view_options options);
lap_viewed_trace view_quoted(const char *quoted);

// The reply's JSON, valid until the next call. In the request, ' stands for ".
lap_json_value ask_view(lap_view *view, const char *format, ...) LAP_PRINTF(2, 3);
// The bytes after that JSON.
lap_str reply_words(void);
// "a b; a b; ...": these members, separated by spaces in `keys`, of each item of an array. Valid
// until the next call.
lap_str listed(lap_json_value reply, const char *path, const char *keys);
// The number that stands for a label in a request.
long long id_of(const char *label);

#endif
