// Each command takes the NULL-terminated words after its name, and returns the exit status.
#ifndef LAP_CLI_COMMANDS_H
#define LAP_CLI_COMMANDS_H

int lap_demo_command(char **words);
int lap_record_command(char **words);
int lap_report_command(char **words);
int lap_stats_command(char **words);
int lap_buckets_command(char **words);
int lap_view_command(char **words);
int lap_convert_command(char **words);
int lap_doctor_command(char **words);

#endif
