// Lists the entries of a zip archive, and unpacks one.
#ifndef LAP_OS_ZIP_ARCHIVE_H
#define LAP_OS_ZIP_ARCHIVE_H

#include "base/text.h"

typedef struct {
  uint64_t size_bytes;
  // Returns fewer than `size` bytes only at the end, or on failure.
  size_t (*read_at)(void *context, uint64_t offset, char *bytes, size_t size);
  void *context;
} lap_zip_source;

enum { LAP_ZIP_STORED = 0, LAP_ZIP_DEFLATED = 8 };

typedef struct {
  char name[256]; // cut if it is longer
  bool is_encrypted;
  unsigned method;
  uint64_t directory_offset, index;
} lap_zip_entry;

typedef struct lap_zip_archive lap_zip_archive;

// NULL if memory runs out. A damaged archive has no entries.
lap_zip_archive *lap_zip_archive_open(lap_zip_source source);
void lap_zip_archive_close(lap_zip_archive *archive);
bool lap_zip_next_entry(lap_zip_archive *archive, lap_zip_entry *entry);
// For one entry that is stored or deflated, once the listing is done.
bool lap_zip_open_entry(lap_zip_archive *archive, const lap_zip_entry *entry);
// Takes a `size` of at most 1 GiB. Returns 0 at the end, where `*damage` is set if that came early
// or the checksum is wrong.
size_t lap_zip_read_entry(lap_zip_archive *archive, char *bytes, size_t size, const char **damage);

#endif
