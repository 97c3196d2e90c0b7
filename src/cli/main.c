#include "base/version.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"

#include <stdio.h>

static void print_usage(FILE *to) {
  fputs("gpulap tells " LAP_PURPOSE ".\n\nUsage: gpulap COMMAND [OPTIONS]\n\n", to);
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++)
    fprintf(to, "  %-13s%s\n", command->name, command->summary);
  fputs("\ngpulap COMMAND --help lists a command's options.\n", to);
}

static int after_checking_memory(int status) {
  if (!lap_failed_allocation_count()) return status;
  lap_print_error("memory ran out, so parts of the result may be missing");
  return status ? status : LAP_EXIT_BAD_INPUT;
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
  for (const lap_subcommand *command = LAP_COMMANDS; command->name; command++)
    if (strcmp(name, command->name) == 0)
      return after_checking_memory(
          command->run(wants_help ? (char *[]){"--help", NULL} : argv + 2));
  return lap_print_error("there is no command '%s'. See gpulap --help", name);
}
