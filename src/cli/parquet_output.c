#include "cli/parquet_output.h"

#include "cli/terminal.h"
#include "engine/parquet/duckdb.h"
#include "engine/parquet/parquet.h"

enum { TABLE_FRAMES, TABLE_PARTS, TABLE_SPANS };

int lap_prepare_parquet(lap_parquet_settings *settings, bool is_wanted, const char *input) {
  if (!is_wanted)
    return settings->table >= 0 || settings->tags.count || settings->run || settings->duckdb
               ? lap_print_error("--rows, --tag, --run and --duckdb are only for Parquet")
               : LAP_GO_ON;
  LAP_EACH (const char *, tag, settings->tags) {
    const size_t key_size = strcspn(*tag, "=");
    if (!key_size || !(*tag)[key_size])
      return lap_print_error("--tag takes KEY=VALUE, not '%s'", *tag);
    for (const char **earlier = settings->tags.items; earlier < tag; earlier++)
      if (strncmp(*earlier, *tag, key_size + 1) == 0)
        return lap_print_error("--tag %.*s is given twice", (int)key_size, *tag);
  }
  if (!settings->run) settings->run = input;
  lap_error error = {0};
  return lap_duckdb_find(settings->duckdb, &settings->program, &error)
             ? LAP_GO_ON
             : lap_print_error("%s", error.message);
}

int lap_save_parquet(const lap_parquet_settings *settings, const char *input,
                     const lap_analysis *analysis, const char *output) {
  const bool has_all = settings->table < 0, has_spans = has_all || settings->table == TABLE_SPANS;
  const lap_frame_table *frames = (analysis->uncut ? analysis->uncut : analysis->trace)->frames;
  if (!has_spans && !frames)
    return lap_print_error("%s is not a capture, so it has only spans", input);

  const lap_parquet_table table = {.frames = frames,
                                   .trace = has_spans ? analysis->trace : NULL,
                                   .has_frames = has_all || settings->table == TABLE_FRAMES,
                                   .has_parts = has_all || settings->table == TABLE_PARTS,
                                   .from_ns = analysis->from_ns,
                                   .to_ns = analysis->to_ns,
                                   .origin_ns = frames ? 0 : analysis->trace->origin_ns,
                                   .run = settings->run,
                                   .tags = settings->tags.items,
                                   .tag_count = settings->tags.count};
  lap_error error = {0};
  const bool went_well =
      lap_parquet_save(&table, lap_text_c_string(&settings->program), output, &error);
  return went_well ? LAP_GO_ON : lap_print_error("%s", error.message);
}

void lap_parquet_settings_free(lap_parquet_settings *settings) {
  LAP_RELEASE(settings->tags);
  lap_text_free(&settings->program);
}
