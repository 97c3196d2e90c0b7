// Fills a frame table from a capture's rows.
#ifndef LAP_ENGINE_IMPORT_CAPTURE_TABLE_BUILDER_H
#define LAP_ENGINE_IMPORT_CAPTURE_TABLE_BUILDER_H

#include "capture/read/decoder.h"
#include "engine/store/frame_table.h"

// To start, zero it and set `table`.
typedef struct {
  lap_frame_table *table;
  bool skips_coarser_parts;
  LAP_ARRAY(uint32_t) part_places;     // by name id: where the current run of parts has that name
  LAP_ARRAY(int64_t) uncertainties_ns; // the latest for each stretch of each GPU's clock
  lap_index stretch_index;
  bool failed; // memory ran out
} lap_table_builder;

// A decoder whose names, segments, viewports and warnings go straight into the table.
static inline lap_decoder lap_decoder_for_table(lap_frame_table *table, const char *file_name) {
  return (lap_decoder){.file_name = file_name,
                       .names = &table->names,
                       .segments = &table->segments,
                       .viewports = &table->viewports,
                       .warnings = &table->warnings};
}

void lap_table_builder_add(lap_table_builder *builder, const lap_capture_row *row);
// Completes the table and frees the builder. False if memory ran out at any point.
bool lap_table_builder_finish(lap_table_builder *builder);

#endif
