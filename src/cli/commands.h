// The commands. Each takes the NULL-terminated words after its name, and returns the exit status.
#ifndef LAP_CLI_COMMANDS_H
#define LAP_CLI_COMMANDS_H

typedef struct {
  const char *name;
  int (*run)(char **words);
  const char *summary;
} lap_subcommand;

// In the order of the help. The last has no name.
extern const lap_subcommand LAP_COMMANDS[];

#define LAP_PURPOSE "where each frame's time goes, on the CPU and the GPU"

int lap_demo_command(char **words);
int lap_record_command(char **words);
int lap_report_command(char **words);
int lap_compare_command(char **words);
int lap_check_command(char **words);
int lap_stats_command(char **words);
int lap_buckets_command(char **words);
int lap_view_command(char **words);
int lap_convert_command(char **words);
int lap_doctor_command(char **words);
int lap_manual_command(char **words);
int lap_completions_command(char **words);

#endif
