// The part of `convert` that writes Parquet.
#ifndef LAP_CLI_PARQUET_OUTPUT_H
#define LAP_CLI_PARQUET_OUTPUT_H

#include "cli/analysis.h"

typedef struct {
  int table; // of "frames|parts|spans"; negative for all
  lap_words tags;
  const char *run, *duckdb;
  lap_text program; // DuckDB's, once it is found
} lap_parquet_settings;

// clang-format off
#define LAP_PARQUET_OPTIONS(settings) \
  {"--rows", "frames|parts|spans", LAP_OPTION_CHOICE, &(settings).table, "Put only these rows into Parquet"}, \
  {"--tag", "KEY=VALUE", LAP_OPTION_LIST, &(settings).tags, "Give each Parquet row this tag, such as build=812"}, \
  {"--run", "NAME", LAP_OPTION_TEXT, &(settings).run, "The run's name in Parquet (FILE as given)"}, \
  {"--duckdb", "PATH", LAP_OPTION_TEXT, &(settings).duckdb, "The DuckDB that writes Parquet"}
// clang-format on

// Each function returns LAP_GO_ON, or prints an error and returns the exit status. This one checks
// the settings before the long read. Unless Parquet `is_wanted`, any Parquet option is an error.
int lap_prepare_parquet(lap_parquet_settings *settings, bool is_wanted, const char *input);
int lap_save_parquet(const lap_parquet_settings *settings, const char *input,
                     const lap_analysis *analysis, const char *output);
void lap_parquet_settings_free(lap_parquet_settings *settings);

#endif
