// The records of a .lap file, which are little-endian and have no padding.
#ifndef LAP_ENGINE_STORE_LAP_FILE_LAYOUT_H
#define LAP_ENGINE_STORE_LAP_FILE_LAYOUT_H

#include "engine/store/lap_file.h"
#include "engine/store/zoom.h"

enum { LAP_IMAGE_VERSION = 1, LAP_IMAGE_ALIGNMENT = 64 };

typedef enum {
  LAP_SECTION_STRING_BYTES,
  LAP_SECTION_STRINGS,
  LAP_SECTION_ARGUMENT_BYTES,
  LAP_SECTION_ARGUMENTS,
  LAP_SECTION_SITES,
  LAP_SECTION_LANES,
  LAP_SECTION_THREADS,
  LAP_SECTION_PROCESSES,
  LAP_SECTION_STACKS,
  LAP_SECTION_WARNINGS,
  LAP_SECTION_CHUNKS,
  LAP_SECTION_COUNT
} lap_section;

typedef struct {
  uint64_t offset, size_bytes, checksum;
} lap_extent;

typedef struct {
  char magic[8];
  uint32_t version, header_bytes;
  uint64_t file_bytes;
  int64_t origin_ns, end_ns;
  lap_extent sections[LAP_SECTION_COUNT];
  uint64_t checksum; // of the header before it
} lap_image_header;

typedef struct {
  uint32_t kind, row_count;
  int64_t first_start_ns, last_start_ns, last_end_ns;
  struct {
    lap_extent extent; // its size gives the width
    int64_t base;
  } columns[LAP_FIELD_COUNT];
} lap_image_chunk;

// Followed by the code and the text.
typedef struct {
  uint64_t count;
  uint32_t code_bytes, text_bytes;
} lap_image_warning;

#define LAP_IMAGE_ZOOM_MAGIC "LAPZOOM1"

// The last bytes of a file that has a zoom index or a frame table.
typedef struct {
  char magic[8];
  lap_extent lanes;  // of lap_image_lane
  lap_extent frames; // the encoded frame table; all zeros if there is none
  uint64_t zero;
} lap_image_trailer;

typedef struct lap_image_lane {
  uint32_t track, code, tier, depth, leaf_count, node_count;
  lap_extent nodes;
} lap_image_lane;

_Static_assert(sizeof(lap_image_trailer) == LAP_IMAGE_ALIGNMENT && sizeof(lap_image_lane) == 48 &&
                   sizeof(lap_zoom_node) == 48 && sizeof(lap_image_header) == 312 &&
                   sizeof(lap_image_chunk) == 256 && sizeof(lap_text_entry) == 16 &&
                   sizeof(lap_site) == 16 && sizeof(lap_lane) == 16 && sizeof(lap_owner) == 16 &&
                   sizeof(lap_stack_frame) == 12,
               "these records are a stored format");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "columns are read in place");

#endif
