// Packed records: how frames travel from a probe to the command that writes them.
//
// A stream is a run of records, cut into chunks at record boundaries. Numbers are LEB128 varints. A
// string is sent once, before the first frame that uses its id. A command that has the same names
// as the one in its place in the previous frame costs a bit for them, so a steady frame packs into
// about seven bytes a pass. Both ends come from one build: this is not a stored format.
#ifndef LAP_CAPTURE_PACKED_PACKED_H
#define LAP_CAPTURE_PACKED_PACKED_H

#include "capture/clock_sync.h"
#include "capture/frame.h"

typedef enum {
  LAP_PACKED_END,    // of the chunk
  LAP_PACKED_STRING, // handled inside the unpacker
  LAP_PACKED_FRAME,
  LAP_PACKED_CLOCK,
  LAP_PACKED_TIMES, // of the frame before it; handled inside the unpacker
  LAP_PACKED_CLOCK_SYNC,
  LAP_PACKED_NOTES,    // the rest of the frame before it; handled inside the unpacker
  LAP_PACKED_EVIDENCE, // the same, for its counts, causes and resources
  LAP_PACKED_DRAWS,    // the same, for its triangles and its list of draws
  LAP_PACKED_DAMAGED,  // or out of memory; the stream cannot go on
} lap_packed_record;

// The bits of a packed command's first byte. The low three hold its lap_timing.
enum {
  LAP_PACKED_TIMING_MASK = 7,
  LAP_PACKED_NEW_NAMES = 8,
  LAP_PACKED_OVERLAPPED = 16,
  LAP_PACKED_HAS_SHARES = 32,
  LAP_PACKED_LENGTH_ONLY = 64
};

// Drifts travel as whole numbers of this.
#define LAP_PACKED_DRIFT_UNIT 1e-15

// Zeroed is ready.
typedef struct {
  lap_text chunk;                   // the caller takes the bytes and clears it
  LAP_ARRAY(uint32_t) sent_serials; // by string id
  LAP_ARRAY(lap_command) previous;
  uint32_t checked_serial; // the string table's last serial when `previous` was sent
} lap_packer;

void lap_packer_free(lap_packer *packer);
// If memory runs out, each adds nothing and returns false; the stream stays valid.
bool lap_pack_frame(lap_packer *packer, const lap_frame *frame, const lap_strings *strings);
bool lap_pack_clock(lap_packer *packer, const lap_clock_facts *clock);
bool lap_pack_clock_sync(lap_packer *packer, const lap_clock_sync *sync);

// Zeroed is ready. It checks every value in the stream.
typedef struct {
  lap_strings strings;   // for ids only: entries are placed by the stream, and cannot be searched
  lap_frame frame;       // after LAP_PACKED_FRAME, with `strings` as its names
  lap_clock_sync sync;   // after LAP_PACKED_CLOCK_SYNC
  lap_clock_facts clock; // after LAP_PACKED_CLOCK
} lap_unpacker;

void lap_unpacker_free(lap_unpacker *unpacker);
// Gives an id another text, until the stream next defines it. Returns false if memory runs out.
bool lap_unpacker_set_string(lap_unpacker *unpacker, lap_string_id id, lap_str text);
// Takes the next record off `chunk`.
lap_packed_record lap_unpack(lap_unpacker *unpacker, lap_str *chunk);

#endif
