// Through minizip.
#include "os/zip_archive.h"

#include "os/compression.h"

#include <minizip/unzip.h>

struct lap_zip_archive {
  lap_zip_source source;
  uint64_t offset;
  unzFile file;
  bool has_listed;
};

static void *open_stored(void *zip, const void *name, int mode) {
  (void)name;
  (void)mode;
  return zip;
}

static uLong read_stored(void *context, void *file, void *bytes, uLong size) {
  (void)file;
  lap_zip_archive *zip = context;
  const size_t got = zip->source.read_at(zip->source.context, zip->offset, bytes, size);
  zip->offset += got;
  return got;
}

static ZPOS64_T tell_stored(void *context, void *file) {
  (void)file;
  return ((const lap_zip_archive *)context)->offset;
}

static long seek_stored(void *context, void *file, ZPOS64_T offset, int origin) {
  (void)file;
  lap_zip_archive *zip = context;
  zip->offset = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? zip->source.size_bytes
                          : origin == ZLIB_FILEFUNC_SEEK_CUR ? zip->offset
                                                             : 0);
  return 0;
}

static int do_nothing(void *context, void *file) {
  (void)context;
  (void)file;
  return 0;
}

lap_zip_archive *lap_zip_archive_open(lap_zip_source source) {
  lap_zip_archive *zip = calloc(1, sizeof *zip);
  if (!zip) return NULL;
  zlib_filefunc64_def calls = {open_stored, read_stored, NULL,       tell_stored,
                               seek_stored, do_nothing,  do_nothing, zip};
  zip->source = source;
  zip->file = unzOpen2_64("", &calls);
  return zip;
}

void lap_zip_archive_close(lap_zip_archive *archive) {
  if (archive && archive->file) unzClose(archive->file);
  free(archive);
}

bool lap_zip_next_entry(lap_zip_archive *archive, lap_zip_entry *entry) {
  unz_file_info64 facts;
  unz64_file_pos place;
  *entry = (lap_zip_entry){0};
  if (!archive->file ||
      (archive->has_listed ? unzGoToNextFile : unzGoToFirstFile)(archive->file) != UNZ_OK ||
      unzGetCurrentFileInfo64(archive->file, &facts, entry->name, sizeof entry->name - 1, NULL, 0,
                              NULL, 0) != UNZ_OK ||
      unzGetFilePos64(archive->file, &place) != UNZ_OK)
    return false;
  entry->is_encrypted = facts.flag & 1;
  entry->method = (unsigned)facts.compression_method;
  entry->directory_offset = place.pos_in_zip_directory;
  entry->index = place.num_of_file;
  return archive->has_listed = true;
}

bool lap_zip_open_entry(lap_zip_archive *archive, const lap_zip_entry *entry) {
  return unzGoToFilePos64(archive->file,
                          &(unz64_file_pos){entry->directory_offset, entry->index}) == UNZ_OK &&
         unzOpenCurrentFile(archive->file) == UNZ_OK;
}

size_t lap_zip_read_entry(lap_zip_archive *archive, char *bytes, size_t size, const char **damage) {
  const int got = unzReadCurrentFile(archive->file, bytes, (unsigned)size);
  *damage = got < 0                                                ? LAP_WRONG_DATA
            : !got && unzCloseCurrentFile(archive->file) != UNZ_OK ? LAP_WRONG_CHECKSUM
                                                                   : NULL;
  return got < 0 ? 0 : (size_t)got;
}
