// .lap files. The checksums are put right first, so that the checks behind them are reached.
#include "base/hash.h"
#include "engine/store/lap_file_layout.h"
#include "fuzz/fuzzing.h"

static bool seal(lap_extent *extent, const uint8_t *image, size_t size) {
  if (extent->offset % 8 || extent->offset > size || extent->size_bytes > size - extent->offset)
    return false;
  extent->checksum = lap_hash_bytes(image + extent->offset, extent->size_bytes);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < sizeof(lap_image_header)) return 0;
  uint8_t *image = malloc(size);
  lap_image_header *header = memcpy(image, data, size);
  lap_extent *directory = &header->sections[LAP_SECTION_CHUNKS];
  const bool has_chunks = seal(directory, image, size) && directory->offset >= sizeof *header;
  for (size_t i = 0; has_chunks && i < directory->size_bytes / sizeof(lap_image_chunk); i++)
    for (int field = 0; field < LAP_FIELD_COUNT; field++)
      seal(&((lap_image_chunk *)(image + directory->offset))[i].columns[field].extent, image, size);
  for (int section = 0; section < LAP_SECTION_COUNT; section++)
    seal(&header->sections[section], image, size);
  memcpy(header->magic, LAP_IMAGE_MAGIC, sizeof header->magic);
  header->file_bytes = size;
  header->checksum = lap_hash_bytes(header, offsetof(lap_image_header, checksum));
  fuzz_trace("", image, size);
  free(image);
  return 0;
}
