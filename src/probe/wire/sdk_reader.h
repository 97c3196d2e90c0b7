// Assembles the SDK's records into segments and frames. It checks every value in them.
#ifndef LAP_PROBE_WIRE_SDK_READER_H
#define LAP_PROBE_WIRE_SDK_READER_H

#include "capture/segment.h"
#include "probe/wire/sdk_records.h"

// Zeroed is ready.
typedef struct {
  lap_strings strings;
  lap_program_facts run_facts;
  lap_segment segment;
  bool has_segment_changed; // cleared by whoever writes its row
  uint64_t lost_records;    // of the segment, once it has closed
  lap_frame frame;          // after LAP_GAME_READ_FRAME, until the next read
  uint32_t gpu_frame;       // of that frame, as in lap_game_frame

  LAP_ARRAY(lap_string_id) names;   // by the SDK's id
  LAP_ARRAY(uint32_t) scope_places; // by string id
  bool frame_is_whole;
  bool is_damaged;
} lap_game_reader;

typedef enum {
  LAP_GAME_READ_ALL, // no whole record is left
  LAP_GAME_READ_FRAME,
  LAP_GAME_READ_CLOSE,
  LAP_GAME_READ_DAMAGE, // or a lack of memory; the stream cannot go on
} lap_game_event;

// Takes records off `bytes` up to the next event.
lap_game_event lap_game_read(lap_game_reader *reader, lap_str *bytes);
// Appends a notice if the segment has lost records.
void lap_game_write_losses(const lap_game_reader *reader, lap_text *out);
void lap_game_reader_free(lap_game_reader *reader);

#endif
