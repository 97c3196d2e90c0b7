// The manual page, in roff, from the commands' own option tables.
#include "base/version.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"

static const char OPENING[] =
    ".TH GPULAP 1 \"\" \"gpulap " LAP_VERSION "\"\n.nh\n.ad l\n"
    ".SH NAME\ngpulap \\- tell " LAP_PURPOSE "\n"
    ".SH SYNOPSIS\n.B gpulap\n.I COMMAND\n.RI [ OPTIONS ]\n"
    ".SH DESCRIPTION\n"
    "gpulap records the frames of a WebGPU or WebGL page, a Node, Deno or native program,\n"
    "or a Godot game, with no change to the program. It also analyses Chrome traces and CPU "
    "profiles.\n.PP\n"
    "Results go to standard output; progress, warnings and errors go to standard error.\n"
    "An option's default is in parentheses. A time takes a unit: ns, us, ms, s or min.\n"
    ".SH COMMANDS\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n.TP\n.B 0\nFine.\n.TP\n.B 1\nA comparison or check failed.\n"
    ".TP\n.B 2\nWrong usage, bad input or a missing part.\n"
    ".PP\nRecording a command ends with that command's own status.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B GPULAP_PROBE\nThe path of the native WebGPU probe.\n"
    ".TP\n.B GPULAP_WGPU\nThe path of the wgpu\\-native library that analyses traces on the GPU.\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".SH EXAMPLES\n.nf\n"
    "gpulap record http://localhost:5173 \\-\\-seconds 5 \\-o run.jsonl\n"
    "gpulap record \\-o game.jsonl \\-\\- ./game\n"
    "gpulap report run.jsonl\n"
    "gpulap view trace.json.gz\n.fi\n"
    ".SH SEE ALSO\nThe guides in\n.I share/doc/gpulap\nof the installation.\n";

// As one line of text, whatever it starts with.
static void put_roff(lap_text *out, const char *text) {
  lap_text_put(out, "\\&");
  for (; *text; text++) {
    if (text[0] == '\n' && text[1] == '\n') {
      lap_text_put(out, "\n.PP\n\\&");
      text++;
    } else if (*text == '-' || *text == '\\') {
      lap_text_put(out, *text == '-' ? "\\-" : "\\e");
    } else if (*text == '|') {
      lap_text_put(out, "|\\:"); // a long list of choices may break here
    } else {
      lap_text_put_char(out, (char)(*text == '\n' ? ' ' : *text));
    }
  }
}

static void put_command(const lap_syntax *syntax, void *context) {
  lap_text *out = context;
  lap_text_printf(out, ".SS gpulap %s ", syntax->name);
  put_roff(out, syntax->operands);
  lap_text_put_char(out, '\n');
  put_roff(out, syntax->summary);
  for (size_t i = 0; i < syntax->option_count; i++) {
    const lap_option *option = &syntax->options[i];
    lap_text_put(out, "\n.TP\n\\fB");
    put_roff(out, option->name);
    lap_text_put(out, " \\fI");
    put_roff(out, option->placeholder ? option->placeholder : "");
    lap_text_put(out, "\\fR\n");
    put_roff(out, option->help);
  }
  lap_text_put_char(out, '\n');
}

int lap_manual_command(char **words) {
  const lap_syntax syntax = {
      .name = "manual",
      .operands = "",
      .summary = "Prints the manual page as roff. To read it: gpulap manual | man -l -"};
  lap_arguments arguments;
  const int status = lap_parse_arguments(&syntax, words, &arguments);
  LAP_RELEASE(arguments.operands);
  if (status != LAP_GO_ON) return status;
  lap_text out = {0};
  lap_text_put(&out, OPENING);
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++)
    lap_visit_syntax(command->run, put_command, &out);
  lap_text_put(&out, CLOSING);
  return lap_print_result(&out);
}
