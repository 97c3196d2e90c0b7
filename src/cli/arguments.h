// Command-line options, declared as tables that also make the help text.
#ifndef LAP_CLI_ARGUMENTS_H
#define LAP_CLI_ARGUMENTS_H

#include "base/array.h"
#include "base/error.h"

typedef LAP_ARRAY(const char *) lap_words;

// With the type that `value` points to.
typedef enum {
  LAP_OPTION_FLAG, // bool
  LAP_OPTION_TEXT, // const char *
  LAP_OPTION_LIST, // lap_words: each use adds one
  LAP_OPTION_STEP, // lap_words, which several options share: each use adds its name, then its value
  LAP_OPTION_COUNT,        // int64_t, above 0
  LAP_OPTION_INTEGER,      // int64_t, 0 or more
  LAP_OPTION_SECONDS,      // int64_t nanoseconds, above 0; a bare number is seconds
  LAP_OPTION_MILLISECONDS, // the same; a bare number is milliseconds
  LAP_OPTION_PERCENT,      // int64_t millionths of a percent, 0 or more; the sign may follow
  LAP_OPTION_CHOICE,       // int: the index of the word in `placeholder`, which is "a|b|c"
} lap_option_kind;

typedef struct {
  const char *name; // "--seconds", or "-o, --output" for one with a short form
  const char *placeholder;
  lap_option_kind kind;
  void *value;
  const char *help;
} lap_option;

typedef struct {
  const char *name;     // of the command
  const char *operands; // as the usage line shows them
  const char *summary;
  const lap_option *options;
  size_t option_count;
  uint32_t least_operands;
  uint32_t most_operands;
} lap_syntax;

typedef struct {
  lap_words operands;
  char **after_dashes; // the NULL-terminated words after "--", which are also operands; or NULL
} lap_arguments;

enum { LAP_EXIT_OK, LAP_EXIT_CHECK_FAILED, LAP_EXIT_BAD_INPUT, LAP_GO_ON = -1 };

// `words` is NULL-terminated and follows the command's name. Returns LAP_GO_ON, or the exit status
// after it has printed help or an error message. The caller releases `operands` and any lists.
int lap_parse_arguments(const lap_syntax *syntax, char **words, lap_arguments *arguments);

const char *lap_option_long_name(const lap_option *option); // with its dashes
char lap_option_letter(const lap_option *option);           // 0 without a short form

// Calls `visit` with the syntax of the command `run`. Its tables are valid only during the call.
typedef void lap_syntax_visitor(const lap_syntax *syntax, void *context);
void lap_visit_syntax(int (*run)(char **words), lap_syntax_visitor *visit, void *context);

// Finds the text among choices that are written as "a|b|c".
bool lap_parse_choice(const char *choices, const char *text, int *index);

// Parses a number with a unit (ns, us, ms, s or min). A number with no unit is multiplied by
// 10^`bare_scale` to give nanoseconds, or is refused if `bare_scale` is negative.
bool lap_parse_time_ns(const char *text, int bare_scale, int64_t *time_ns);

#endif
