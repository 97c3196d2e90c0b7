// What the commands on traces share: loading a trace, and choosing its rows.
#ifndef LAP_CLI_ANALYSIS_H
#define LAP_CLI_ANALYSIS_H

#include "cli/arguments.h"
#include "engine/arguments/arguments.h"
#include "engine/open/lean.h"
#include "engine/store/scale.h"
#include "engine/store/store.h"
#include "gpulap/backend.h"

typedef struct {
  int64_t thread_count, memory_limit_mib;
  int kind; // negative for the trace's default
  const char *from, *to;
  lap_words where;
  int backend; // of "auto|cpu|gpu"
  bool json, csv;
  bool needs_arguments; // whatever `where` asks for
} lap_analysis_settings;

#define LAP_LOAD_OPTIONS(settings)                                                                 \
  {"--threads", "N", LAP_OPTION_COUNT, &(settings).thread_count,                                   \
   "Use this many threads (one for each core)"},                                                   \
  {                                                                                                \
    "--memory-limit", "MIB", LAP_OPTION_COUNT, &(settings).memory_limit_mib,                       \
        "Refuse a trace that needs more (3/4 of the machine's)"                                    \
  }

#define LAP_SELECTION_OPTIONS(settings)                                                            \
  {"--from", "T", LAP_OPTION_TEXT, &(settings).from,                                               \
   "Start here, such as 1.5s or 20ms after the first event"},                                      \
      {"--to", "T", LAP_OPTION_TEXT, &(settings).to, "End here"}, {                                \
    "--where", "KEY=VALUE", LAP_OPTION_LIST, &(settings).where,                                    \
        "Keep rows with this key or arg:KEY; != drops them, ~ matches a part"                      \
  }

#define LAP_ANALYSIS_OPTIONS(settings)                                                             \
  {"--kind", LAP_KIND_WORDS, LAP_OPTION_CHOICE, &(settings).kind,                                  \
   "The rows to take (sync, or samples if there are only those)"},                                 \
      LAP_SELECTION_OPTIONS(settings),                                                             \
      {"--backend", "auto|cpu|gpu", LAP_OPTION_CHOICE, &(settings).backend,                        \
       "Where to add up (auto)"},                                                                  \
      {"--json", NULL, LAP_OPTION_FLAG, &(settings).json, "Print JSON"},                           \
      {"--csv", NULL, LAP_OPTION_FLAG, &(settings).csv, "Print CSV"}, LAP_LOAD_OPTIONS(settings)

enum { LAP_MOST_ARGUMENT_FILTERS = 8 };

typedef struct {
  lap_workers *workers;
  lap_trace *trace;
  lap_trace *uncut; // the whole trace, once `trace` is a cut of it
  lap_kind kind;
  lap_selection selection; // with the filters, and no range
  bool has_from, has_to;
  int64_t from_ns, to_ns; // on the trace's clock
  lap_filter filters[LAP_DIMENSION_COUNT + LAP_MOST_ARGUMENT_FILTERS];
  lap_argument_values filtered_arguments[LAP_MOST_ARGUMENT_FILTERS];
  uint32_t filtered_argument_count;
  lap_backend *backend;
  lap_savings savings; // the caller may set them before the load
} lap_analysis;

// Each returns LAP_GO_ON, or the exit status after printing an error. Close the analysis whatever
// the result.
int lap_analysis_load(lap_analysis *analysis, const char *path,
                      const lap_analysis_settings *settings, bool keep_arguments);
// Loads, and applies the range and the filters.
int lap_analysis_select(lap_analysis *analysis, const char *path,
                        const lap_analysis_settings *settings, bool keep_arguments);
// Replaces the trace with the selected rows. Do not use the selection afterwards.
int lap_analysis_cut(lap_analysis *analysis, bool clips);
// Selects, and makes a back end.
int lap_analysis_open(lap_analysis *analysis, const char *path,
                      const lap_analysis_settings *settings);
// For a choice of "auto|cpu|gpu". Call it before any thread starts. Returns NULL if memory runs
// out.
lap_backend *lap_backend_for_command(int choice);
// Refuses a trace that has only weights. `what` names the command or option that needs times.
int lap_analysis_need_timeline(const lap_analysis *analysis, const char *path, const char *what);
// Turns a status into warnings or an error message.
int lap_analysis_check(lap_analysis *analysis, lap_query_status status);
void lap_analysis_close(lap_analysis *analysis);

// Writes "status" and "warnings", and closes the result's object.
void lap_analysis_end_json(const lap_analysis *analysis, lap_json_writer *json,
                           lap_query_status status);
// Prints and frees a result, and unless it is JSON, the warnings. Returns the exit status.
int lap_analysis_print(const lap_analysis *analysis, lap_text *out, bool is_json);

// A sum, or LAP_UNKNOWN_NS if it overflowed.
int64_t lap_known_sum(int64_t sum_ns);
// Appends a comma and a number, or nothing after the comma for LAP_UNKNOWN_NS.
void lap_csv_put_number(lap_text *out, int64_t number);

#endif
