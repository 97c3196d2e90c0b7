// Completions for bash, zsh and fish, from the commands' own option tables.
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#define SHELLS "bash|zsh|fish"

static bool takes_path(const lap_option *option) {
  static const char *const WORDS[] = {"FILE", "FOLDER", "PATH", "OUT", "."};
  for (size_t i = 0; i < LAP_COUNT_OF(WORDS) && option->placeholder; i++)
    if (strstr(option->placeholder, WORDS[i])) return true;
  return false;
}

// Choices are in lower case. Capitals stand for the user's own text, so "arg:KEY" is not offered.
static bool is_choices(const char *placeholder) {
  return placeholder && strchr(placeholder, '|') && *placeholder >= 'a';
}

static void put_choices(lap_text *out, const char *choices) {
  for (const char *gap = ""; *choices; gap = " ") {
    const size_t size = strcspn(choices, "|");
    if (strcspn(choices, "AEIOU") >= size) lap_text_printf(out, "%s%.*s", gap, (int)size, choices);
    choices += size + (choices[size] == '|');
  }
}

// For the inside of single quotes, with a backslash before each of `special`.
static void put_quoted(lap_text *out, const char *text, const char *special) {
  for (; *text; text++) {
    if (strchr(special, *text)) lap_text_put_char(out, '\\');
    if (*text == '\'')
      lap_text_put(out, "'\\''");
    else
      lap_text_put_char(out, *text);
  }
}

static void put_bash_command(const lap_syntax *syntax, void *context) {
  lap_text *out = context;
  lap_text_printf(out, "  %s)\n    options='--help", syntax->name);
  for (size_t i = 0; i < syntax->option_count; i++)
    lap_text_printf(out, " %s", lap_option_long_name(&syntax->options[i]));
  lap_text_put(out, "'\n    choices='");
  if (is_choices(syntax->operands)) put_choices(out, syntax->operands);
  lap_text_put(out, "'\n    case $previous in\n");
  for (size_t i = 0; i < syntax->option_count; i++) {
    const lap_option *option = &syntax->options[i];
    if (option->kind == LAP_OPTION_FLAG || takes_path(option)) continue;
    lap_text_printf(out, "    %s) choices=' ", lap_option_long_name(option));
    if (is_choices(option->placeholder)) put_choices(out, option->placeholder);
    lap_text_put(out, "' ;;\n");
  }
  lap_text_put(out, "    esac\n    ;;\n");
}

static void put_bash(lap_text *out) {
  lap_text_put(out,
               "_gpulap() {\n"
               "  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
               "  local options='--help --version' choices='");
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++)
    lap_text_printf(out, " %s", command->name);
  lap_text_put(out, "'\n"
                    "  COMPREPLY=()\n"
                    "  [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
                    "  # Bash makes a word of the = in --name=value.\n"
                    "  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
                    "  [[ $current == = ]] && current=\n"
                    "  ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in\n");
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++)
    lap_visit_syntax(command->run, put_bash_command, out);
  lap_text_put(out, "  esac\n"
                    "  [[ $current == -* ]] && choices=$options\n"
                    "  [[ $choices ]] || return 0\n"
                    "  compopt +o default 2>/dev/null\n"
                    "  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$current\")\n"
                    "}\n"
                    "complete -o default -F _gpulap gpulap\n");
}

static void put_zsh_value(lap_text *out, const char *placeholder, bool is_path) {
  lap_text_put_char(out, ':');
  put_quoted(out, placeholder, ":");
  lap_text_put(out, is_choices(placeholder) ? ":(" : is_path ? ":_files" : ": ");
  if (!is_choices(placeholder)) return;
  put_choices(out, placeholder);
  lap_text_put_char(out, ')');
}

static void put_zsh_command(const lap_syntax *syntax, void *context) {
  lap_text *out = context;
  lap_text_printf(out, "  %s) _arguments -S '--help[List the options]'", syntax->name);
  for (size_t i = 0; i < syntax->option_count; i++) {
    const lap_option *option = &syntax->options[i];
    const char *name = lap_option_long_name(option), letter = lap_option_letter(option);
    const char *equals = option->placeholder ? "=" : "";
    lap_text_printf(out, " \\\n    %s",
                    option->kind == LAP_OPTION_LIST || option->kind == LAP_OPTION_STEP ? "'*'"
                                                                                       : "");
    if (letter)
      lap_text_printf(out, "{-%c,%s%s}'[", letter, name, equals);
    else
      lap_text_printf(out, "'%s%s[", name, equals);
    put_quoted(out, option->help, "[]\\");
    lap_text_put_char(out, ']');
    if (option->placeholder) put_zsh_value(out, option->placeholder, takes_path(option));
    lap_text_put_char(out, '\'');
  }
  if (syntax->most_operands) {
    lap_text_put(out, " \\\n    '*");
    put_zsh_value(out, syntax->operands, true);
    lap_text_put_char(out, '\'');
  }
  lap_text_put(out, " ;;\n");
}

static void put_zsh(lap_text *out) {
  lap_text_put(out, "#compdef gpulap\nif ((CURRENT == 2)); then\n  local commands=(\n");
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++) {
    lap_text_printf(out, "    '%s:", command->name);
    put_quoted(out, command->summary, "");
    lap_text_put(out, "'\n");
  }
  lap_text_put(out, "  )\n  _describe command commands\n  return\nfi\n"
                    "shift words\n((CURRENT--))\ncase $words[1] in\n");
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++)
    lap_visit_syntax(command->run, put_zsh_command, out);
  lap_text_put(out, "esac\n");
}

static void put_fish_choices(lap_text *out, const char *choices) {
  lap_text_put(out, " -f -a '");
  put_choices(out, choices);
  lap_text_put_char(out, '\'');
}

static void put_fish_command(const lap_syntax *syntax, void *context) {
  static const char START[] = "complete -c gpulap -n '__fish_seen_subcommand_from ";
  lap_text *out = context;
  if (is_choices(syntax->operands)) {
    lap_text_printf(out, "%s%s'", START, syntax->name);
    put_fish_choices(out, syntax->operands);
    lap_text_put_char(out, '\n');
  }
  for (size_t i = 0; i < syntax->option_count; i++) {
    const lap_option *option = &syntax->options[i];
    lap_text_printf(out, "%s%s' -l %s", START, syntax->name, lap_option_long_name(option) + 2);
    if (lap_option_letter(option)) lap_text_printf(out, " -s %c", lap_option_letter(option));
    if (option->placeholder) lap_text_put(out, takes_path(option) ? " -r" : " -x");
    if (is_choices(option->placeholder)) put_fish_choices(out, option->placeholder);
    lap_text_put(out, " -d '");
    put_quoted(out, option->help, "\\");
    lap_text_put(out, "'\n");
  }
}

static void put_fish(lap_text *out) {
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++) {
    lap_text_printf(out, "complete -c gpulap -n __fish_use_subcommand -f -a %s -d '",
                    command->name);
    put_quoted(out, command->summary, "\\");
    lap_text_put(out, "'\n");
    lap_visit_syntax(command->run, put_fish_command, out);
  }
}

static int print_completions(const char *shell) {
  static void (*const WRITERS[])(lap_text *) = {put_bash, put_zsh, put_fish};
  int index;
  if (!lap_parse_choice(SHELLS, shell, &index))
    return lap_print_error("completions takes " SHELLS ", not '%s'", shell);
  lap_text out = {0};
  WRITERS[index](&out);
  return lap_print_result(&out);
}

int lap_completions_command(char **words) {
  const lap_syntax syntax = {.name = "completions",
                             .operands = SHELLS,
                             .summary =
                                 "Prints the completions for a shell. An installed gpulap "
                                 "has them already.\nIn bash: source <(gpulap completions bash)",
                             .least_operands = 1,
                             .most_operands = 1};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = print_completions(arguments.operands.items[0]);
  LAP_RELEASE(arguments.operands);
  return status;
}
