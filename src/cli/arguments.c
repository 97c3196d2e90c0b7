#include "cli/arguments.h"

#include "base/decimal.h"
#include "cli/terminal.h"

#include <stdio.h>

bool lap_parse_time_ns(const char *text, int bare_scale, int64_t *time_ns) {
  static const struct {
    const char *suffix;
    int scale;
    int64_t factor;
  } UNITS[] = {{"ns", 0, 1}, {"us", 3, 1}, {"µs", 3, 1}, {"ms", 6, 1}, {"min", 9, 60}, {"s", 9, 1}};
  const lap_str all = lap_str_of(text);
  for (size_t i = 0; i < LAP_COUNT_OF(UNITS); i++) {
    const size_t suffix_size = strlen(UNITS[i].suffix);
    if (all.size <= suffix_size || strcmp(text + all.size - suffix_size, UNITS[i].suffix) != 0)
      continue;
    return lap_decimal_parse((lap_str){text, all.size - suffix_size}, UNITS[i].scale, time_ns) &&
           !__builtin_mul_overflow(*time_ns, UNITS[i].factor, time_ns);
  }
  return bare_scale >= 0 && lap_decimal_parse(all, bare_scale, time_ns);
}

bool lap_parse_choice(const char *choices, const char *text, int *index) {
  for (*index = 0; *choices; ++*index) {
    const size_t size = strcspn(choices, "|");
    if (lap_str_is((lap_str){choices, size}, text)) return true;
    choices += size + (choices[size] == '|');
  }
  return false;
}

// Returns NULL, or what the value should have been.
static const char *store(const lap_option *option, const char *text) {
  // Sums with the clock's own time must not overflow.
  const int64_t longest_ns = INT64_MAX / 4;
  int64_t *number = option->value;
  switch (option->kind) {
  case LAP_OPTION_FLAG: return "no value";
  case LAP_OPTION_TEXT:
    *(const char **)option->value = text;
    return *text ? NULL : "a value that is not empty";
  case LAP_OPTION_LIST: return LAP_APPEND(*(lap_words *)option->value, text) ? NULL : "more memory";
  case LAP_OPTION_STEP:
    if (!*text) return "a value that is not empty";
    return LAP_APPEND(*(lap_words *)option->value, option->name) &&
                   LAP_APPEND(*(lap_words *)option->value, text)
               ? NULL
               : "more memory";
  case LAP_OPTION_COUNT:
  case LAP_OPTION_INTEGER:
    if (text[strspn(text, "0123456789")] || !lap_decimal_parse(lap_str_of(text), 0, number))
      return "a whole number";
    return *number == 0 && option->kind == LAP_OPTION_COUNT ? "a number above 0" : NULL;
  case LAP_OPTION_SECONDS:
  case LAP_OPTION_MILLISECONDS:
    return lap_parse_time_ns(text, option->kind == LAP_OPTION_SECONDS ? 9 : 6, number) &&
                   *number > 0 && *number < longest_ns
               ? NULL
               : "a time above 0, such as 5, 1.5s or 20ms";
  case LAP_OPTION_PERCENT:
    return lap_decimal_parse(
               (lap_str){text, strlen(text) - (*text && text[strlen(text) - 1] == '%')}, 6,
               number) &&
                   *number >= 0
               ? NULL
               : "a percentage, such as 5 or 2.5%";
  case LAP_OPTION_CHOICE:
    return lap_parse_choice(option->placeholder, text, option->value) ? NULL : option->placeholder;
  }
  return NULL;
}

const char *lap_option_long_name(const lap_option *option) {
  return strstr(option->name, "--");
}

char lap_option_letter(const lap_option *option) {
  return (char)(option->name[1] == '-' ? 0 : option->name[1]);
}

static const lap_option *find_option(const lap_syntax *syntax, lap_str name) {
  for (const lap_option *option = syntax->options; option < syntax->options + syntax->option_count;
       option++) {
    const char letter = lap_option_letter(option);
    if (lap_str_is(name, lap_option_long_name(option)) ||
        (name.size == 2 && name.data[1] == letter))
      return option;
  }
  return NULL;
}

// Takes the place of the help while lap_visit_syntax runs.
static struct {
  lap_syntax_visitor *visit;
  void *context;
} visitor;

void lap_visit_syntax(int (*run)(char **words), lap_syntax_visitor *visit, void *context) {
  visitor.visit = visit;
  visitor.context = context;
  run((char *[]){"--help", NULL});
  visitor.visit = NULL;
}

static int print_help(const lap_syntax *syntax) {
  if (visitor.visit) {
    visitor.visit(syntax, visitor.context);
    return LAP_EXIT_OK;
  }
  enum { HELP_COLUMN = 26 };
  printf("Usage: gpulap %s%s%s [OPTIONS]\n\n%s\n\n", syntax->name, *syntax->operands ? " " : "",
         syntax->operands, syntax->summary);
  for (const lap_option *option = syntax->options; option < syntax->options + syntax->option_count;
       option++) {
    const int used = printf("  %s%s%s", option->name, option->placeholder ? " " : "",
                            option->placeholder ? option->placeholder : "");
    printf("%s%*s%s\n", used < HELP_COLUMN ? "" : "\n",
           used < HELP_COLUMN ? HELP_COLUMN - used : HELP_COLUMN, "", option->help);
  }
  return LAP_EXIT_OK;
}

// Moves `words` on past a value that stands apart.
static int parse_option(const lap_syntax *syntax, char ***words) {
  const char *word = **words;
  const lap_str name = {word, strcspn(word, "=")};
  if (lap_str_is(name, "--help") || lap_str_is(name, "-h")) return print_help(syntax);
  const lap_option *option = find_option(syntax, name);
  if (!option)
    return lap_print_error("%s has no option %.*s. See gpulap %s --help", syntax->name,
                           LAP_STR_ARGS(name), syntax->name);
  if (option->kind == LAP_OPTION_FLAG && !word[name.size]) {
    *(bool *)option->value = true;
    return LAP_GO_ON;
  }
  const char *text = word[name.size] ? word + name.size + 1 : *++*words;
  if (!text) return lap_print_error("%s needs a value: %s", word, option->placeholder);
  const char *wanted = store(option, text);
  return wanted ? lap_print_error("%.*s takes %s, not '%s'", LAP_STR_ARGS(name), wanted, text)
                : LAP_GO_ON;
}

int lap_parse_arguments(const lap_syntax *syntax, char **words, lap_arguments *arguments) {
  *arguments = (lap_arguments){0};
  for (; *words; words++) {
    int status = LAP_GO_ON;
    if (!arguments->after_dashes && strcmp(*words, "--") == 0)
      arguments->after_dashes = words + 1;
    else if (!arguments->after_dashes && (*words)[0] == '-' && (*words)[1])
      status = parse_option(syntax, &words);
    else if (!LAP_APPEND(arguments->operands, *words))
      status = lap_print_error("out of memory");
    if (status != LAP_GO_ON) return status;
  }
  if (arguments->operands.count < syntax->least_operands)
    return lap_print_error("%s needs %s. See gpulap %s --help", syntax->name, syntax->operands,
                           syntax->name);
  if (arguments->operands.count > syntax->most_operands)
    return lap_print_error("%s does not expect '%s'. See gpulap %s --help", syntax->name,
                           arguments->operands.items[syntax->most_operands], syntax->name);
  return LAP_GO_ON;
}
