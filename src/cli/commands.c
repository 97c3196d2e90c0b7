#include "cli/commands.h"

const lap_subcommand LAP_COMMANDS[] = {
    {"demo", lap_demo_command, "Record a bundled scene, print its report and open the viewer"},
    {"record", lap_record_command, "Record the frames of a page or a program to a capture"},
    {"report", lap_report_command, "Say where a capture's frame time goes"},
    {"view", lap_view_command, "Open a capture, trace or profile in the browser"},
    {"compare", lap_compare_command, "Name what got slower between two runs"},
    {"check", lap_check_command, "Hold a capture to limits on its frames and parts"},
    {"stats", lap_stats_command, "Total the spans of a trace, profile or capture"},
    {"buckets", lap_buckets_command, "Say how busy a trace is over time"},
    {"convert", lap_convert_command, "Cut a trace, or write it in another format"},
    {"doctor", lap_doctor_command, "Say what this machine has and lacks"},
    {"manual", lap_manual_command, "Print the manual page"},
    {"completions", lap_completions_command, "Print the completions for a shell"},
    {0},
};
