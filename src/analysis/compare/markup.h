// Users' text as text in other languages. Malformed UTF-8, and characters that control a terminal
// or the direction of writing, are replaced.
#ifndef LAP_ANALYSIS_COMPARE_MARKUP_H
#define LAP_ANALYSIS_COMPARE_MARKUP_H

#include "base/text.h"

// For the content and the quoted attributes of XML and HTML.
void lap_put_xml_text(lap_text *out, lap_str text);
// As a code span, which GitHub and GitLab search for no link, mention or emoji. It is safe in a
// table's cell, and is cut to a length that suits one.
void lap_put_markdown_name(lap_text *out, lap_str name);
// The same for a sentence that holds users' text.
void lap_put_markdown_code(lap_text *out, lap_str text, size_t most_columns);

#endif
