// Escapes users' text for HTML, XML and Markdown. It replaces malformed UTF-8, and characters that
// control a terminal or the direction of writing.
#ifndef LAP_ANALYSIS_COMPARE_MARKUP_H
#define LAP_ANALYSIS_COMPARE_MARKUP_H

#include "base/text.h"

// For the content and the quoted attributes of XML and HTML.
void lap_put_xml_text(lap_text *out, lap_str text);
// Writes a name as a code span, in which GitHub and GitLab look for no link, mention or emoji. The
// span is safe in a table cell, and is cut to fit one.
void lap_put_markdown_name(lap_text *out, lap_str name);
// The same for a sentence that holds users' text.
void lap_put_markdown_code(lap_text *out, lap_str text, size_t most_columns);

#endif
