#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/reporting.h"

int lap_report_command(char **words) {
  lap_report_settings settings = LAP_DEFAULT_REPORT_SETTINGS;
  const lap_option options[] = {
      {"--budget", "MS", LAP_OPTION_MILLISECONDS, &settings.budget_ns,
       "Use this budget, not the capture's own"},
      {"--segment", "N", LAP_OPTION_INTEGER, &settings.segment_id, "Report on one segment"},
      {"--detail", LAP_DETAIL_WORDS, LAP_OPTION_CHOICE, &settings.detail,
       "Divide GPU time more coarsely than it was recorded"},
      {"--top", "N", LAP_OPTION_COUNT, &settings.most_parts,
       "Parts to list on each side (8); JSON lists all"},
      {"--worst", "N", LAP_OPTION_COUNT, &settings.most_worst,
       "Long frames to list with their causes (8; in JSON 1000)"},
      {"--json", NULL, LAP_OPTION_FLAG, &settings.json, "Print the report as JSON"},
  };
  const lap_syntax syntax = {
      "report",
      "FILE",
      "Says where a capture's frame time goes. FILE may be - for standard input.",
      options,
      LAP_COUNT_OF(options),
      1,
      1};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = lap_print_report(arguments.operands.items[0], &settings);
  LAP_RELEASE(arguments.operands);
  return status;
}
