// minizip is not built for WebAssembly, so this walks the archive's directory itself. An entry is
// handed to the decompressor as a gzip member, whose trailer has the same checksum and size.
#include "os/zip_archive.h"

#include "base/array.h"
#include "os/compression.h"

enum { END_BYTES = 22, LOCATOR_BYTES = 20, END64_BYTES = 56, ENTRY_BYTES = 46, LOCAL_BYTES = 30 };
enum { MOST_FIELD_BYTES = UINT16_MAX, STORED_HEAD_BYTES = 5, ZIP64_FIELD = 1 };

struct lap_zip_archive {
  lap_zip_source source;
  uint64_t next_entry;         // its offset
  uint64_t offset, left_bytes; // of the open entry's data
  uint32_t trailer[2];         // its checksum and size
  bool is_stored, has_given_all, is_whole;
  lap_decompressor *gunzip;
  lap_str pending;
  char buffer[END_BYTES + MOST_FIELD_BYTES];
};

static uint64_t number_at(const char *at, size_t size) {
  uint64_t number = 0;
  memcpy(&number, at, size);
  return number;
}

static bool read_record(const lap_zip_archive *zip, uint64_t offset, char *bytes, size_t size,
                        const char *signature) {
  return zip->source.read_at(zip->source.context, offset, bytes, size) == size &&
         lap_str_starts_with((lap_str){bytes, size}, signature);
}

lap_zip_archive *lap_zip_archive_open(lap_zip_source source) {
  lap_zip_archive *zip = calloc(1, sizeof *zip);
  if (!zip) return NULL;
  zip->source = source;
  zip->next_entry = source.size_bytes;
  // The closing record is followed only by a comment.
  const size_t size = (size_t)LAP_MIN(source.size_bytes, sizeof zip->buffer);
  if (size < END_BYTES || !read_record(zip, source.size_bytes - size, zip->buffer, size, ""))
    return zip;
  for (size_t at = size - END_BYTES + 1; at-- > 0;) {
    if (memcmp(zip->buffer + at, "PK\5\6", 4) != 0) continue;
    char record[END64_BYTES];
    const bool is_zip64 = read_record(zip, source.size_bytes - size + at - LOCATOR_BYTES, record,
                                      LOCATOR_BYTES, "PK\6\7") &&
                          read_record(zip, number_at(record + 8, 8), record, END64_BYTES, "PK\6\6");
    zip->next_entry = is_zip64 ? number_at(record + 48, 8) : number_at(zip->buffer + at + 16, 4);
    break;
  }
  return zip;
}

void lap_zip_archive_close(lap_zip_archive *archive) {
  if (archive) lap_decompressor_destroy(archive->gunzip);
  free(archive);
}

bool lap_zip_next_entry(lap_zip_archive *archive, lap_zip_entry *entry) {
  char head[ENTRY_BYTES];
  if (!read_record(archive, archive->next_entry, head, sizeof head, "PK\1\2")) return false;
  *entry = (lap_zip_entry){.is_encrypted = head[8] & 1,
                           .method = (unsigned)number_at(head + 10, 2),
                           .directory_offset = archive->next_entry};
  const uint64_t name_bytes = number_at(head + 28, 2);
  archive->next_entry +=
      ENTRY_BYTES + name_bytes + number_at(head + 30, 2) + number_at(head + 32, 2);
  return read_record(archive, entry->directory_offset + ENTRY_BYTES, entry->name,
                     (size_t)LAP_MIN(name_bytes, sizeof entry->name - 1), "");
}

// Each of the three that does not fit in 32 bits is in an extra field.
static void widen(lap_str extra, uint64_t numbers[3]) {
  for (size_t at = 0; at + 4 <= extra.size; at += 4 + (size_t)number_at(extra.data + at + 2, 2)) {
    if (number_at(extra.data + at, 2) != ZIP64_FIELD) continue;
    for (size_t i = 0, place = at + 4; i < 3 && place + 8 <= extra.size; i++)
      if (numbers[i] == UINT32_MAX) numbers[i] = number_at(extra.data + place, 8), place += 8;
  }
}

bool lap_zip_open_entry(lap_zip_archive *archive, const lap_zip_entry *entry) {
  enum { SIZE, PACKED_SIZE, LOCAL_OFFSET };
  char head[ENTRY_BYTES], local[LOCAL_BYTES];
  if (!read_record(archive, entry->directory_offset, head, sizeof head, "")) return false;
  uint64_t numbers[] = {number_at(head + 24, 4), number_at(head + 20, 4), number_at(head + 42, 4)};
  const lap_str extra = {archive->buffer, (size_t)number_at(head + 30, 2)};
  if (read_record(archive, entry->directory_offset + ENTRY_BYTES + number_at(head + 28, 2),
                  archive->buffer, extra.size, ""))
    widen(extra, numbers);
  if (!read_record(archive, numbers[LOCAL_OFFSET], local, sizeof local, "PK\3\4")) return false;
  archive->offset =
      numbers[LOCAL_OFFSET] + LOCAL_BYTES + number_at(local + 26, 2) + number_at(local + 28, 2);
  archive->left_bytes = numbers[PACKED_SIZE];
  archive->trailer[0] = (uint32_t)number_at(head + 16, 4);
  archive->trailer[1] = (uint32_t)numbers[SIZE];
  archive->is_stored = entry->method == LAP_ZIP_STORED;
  archive->pending = LAP_STR("\x1F\x8B\x08\0\0\0\0\0\0\0");
  return (archive->gunzip = lap_decompressor_create(LAP_GZIP));
}

// The next piece of the gzip member. Stored data goes in as Deflate's stored blocks.
static lap_str next_piece(lap_zip_archive *zip) {
  char *data = zip->buffer + STORED_HEAD_BYTES;
  const size_t size = zip->source.read_at(zip->source.context, zip->offset, data,
                                          (size_t)LAP_MIN(zip->left_bytes, MOST_FIELD_BYTES));
  zip->offset += size;
  zip->left_bytes -= size;
  zip->has_given_all = !size;
  if (!size) memcpy(data, zip->trailer, sizeof zip->trailer);
  const lap_str piece = {data, size ? size : sizeof zip->trailer};
  if (!zip->is_stored) return piece;
  *zip->buffer = (char)!size;
  memcpy(zip->buffer + 1, (uint16_t[]){(uint16_t)size, (uint16_t)~size}, 4);
  return (lap_str){zip->buffer, STORED_HEAD_BYTES + piece.size};
}

size_t lap_zip_read_entry(lap_zip_archive *archive, char *bytes, size_t size, const char **damage) {
  lap_codec_step step = {0};
  *damage = NULL;
  while (!step.made_bytes && !archive->is_whole) {
    if (!archive->pending.size && !archive->has_given_all) archive->pending = next_piece(archive);
    const lap_str given = archive->pending;
    step = lap_decompress(archive->gunzip, given, bytes, size);
    archive->pending = (lap_str){given.data + step.taken_bytes, given.size - step.taken_bytes};
    archive->is_whole = step.is_whole;
    *damage = step.damage                                         ? step.damage
              : !given.size && !step.made_bytes && !step.is_whole ? LAP_WRONG_DATA
                                                                  : NULL;
    if (*damage) return 0;
  }
  return step.made_bytes;
}
