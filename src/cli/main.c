#include "base/version.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#include <stdio.h>

static const struct {
  const char *name;
  int (*run)(char **words);
  const char *summary;
} COMMANDS[] = {
    {"demo", lap_demo_command, "Record a bundled scene, print its report and open the viewer"},
    {"record", lap_record_command, "Record a page's frames to a capture"},
    {"report", lap_report_command, "Say where a capture's frame time goes"},
    {"view", lap_view_command, "Open a capture, trace or profile in the browser"},
    {"stats", lap_stats_command, "Total the spans of a trace, profile or capture"},
    {"buckets", lap_buckets_command, "Say how busy a trace is over time"},
    {"convert", lap_convert_command, "Write a trace in another format"},
    {"doctor", lap_doctor_command, "Say what this machine has and lacks"},
};

static void print_usage(FILE *to) {
  fputs("gpulap tells where each frame's time goes, on the CPU and the GPU.\n\nUsage: gpulap "
        "COMMAND [OPTIONS]\n\n",
        to);
  for (size_t i = 0; i < LAP_COUNT_OF(COMMANDS); i++)
    fprintf(to, "  %-9s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
  fputs("\ngpulap COMMAND --help lists a command's options.\n", to);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return LAP_EXIT_BAD_INPUT;
  }
  const bool wants_help =
      strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
  if (wants_help && argc == 2) {
    print_usage(stdout);
    return LAP_EXIT_OK;
  }
  if (strcmp(argv[1], "--version") == 0) {
    puts("gpulap " LAP_VERSION);
    return LAP_EXIT_OK;
  }
  const char *name = argv[wants_help ? 2 : 1];
  for (size_t i = 0; i < LAP_COUNT_OF(COMMANDS); i++)
    if (strcmp(name, COMMANDS[i].name) == 0)
      return COMMANDS[i].run(wants_help ? (char *[]){"--help", NULL} : argv + 2);
  return lap_complain("there is no command '%s'. See gpulap --help", name);
}
