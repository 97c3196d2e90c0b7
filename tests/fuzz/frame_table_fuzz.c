// The stored form of a frame table, on its way to a report and to the viewer.
#include "fuzz/captures.h"
#include "viewer/bundle/pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lap_frame_table table = {0};
  lap_text notes = {0};
  if (!lap_frame_table_decode(&table, (lap_str){(const char *)data, size})) {
    fuzz_report_table(&table);
    lap_add_frame_notes(&notes, &table, 0);
  }
  lap_text_free(&notes);
  lap_frame_table_free(&table);
  return 0;
}
