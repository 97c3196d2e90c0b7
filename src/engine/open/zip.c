#include "engine/open/zip.h"

#include "base/array.h"
#include "base/words.h"

#include <minizip/unzip.h>

struct lap_zip {
  lap_stream *stream;
  uint64_t offset; // in the archive
  unzFile archive;
  bool has_ended;
};

static void *open_stored(void *zip, const void *name, int mode) {
  (void)name;
  (void)mode;
  return zip;
}

static uLong read_stored(void *context, void *file, void *bytes, uLong size) {
  (void)file;
  lap_zip *zip = context;
  const ptrdiff_t got = lap_stream_read_at(zip->stream, zip->offset, bytes, size);
  if (got <= 0) return 0;
  zip->stream->taken_bytes = zip->offset += (uint64_t)got;
  return (uLong)got;
}

static ZPOS64_T tell_stored(void *context, void *file) {
  (void)file;
  return ((const lap_zip *)context)->offset;
}

static long seek_stored(void *context, void *file, ZPOS64_T offset, int origin) {
  (void)file;
  lap_zip *zip = context;
  zip->offset = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? zip->stream->stored_bytes
                          : origin == ZLIB_FILEFUNC_SEEK_CUR ? zip->offset
                                                             : 0);
  return 0;
}

static int do_nothing(void *context, void *file) {
  (void)context;
  (void)file;
  return 0;
}

// Folders, and what macOS adds to an archive, do not count.
static bool is_content(lap_str name) {
  return !lap_str_ends_with(name, "/") && !lap_str_starts_with(name, "__MACOSX/") &&
         !lap_str_ends_with(name, ".DS_Store");
}

static bool open_only_file(lap_zip *zip) {
  lap_stream *stream = zip->stream;
  unz64_file_pos place = {0};
  unz_file_info64 facts, chosen = {0};
  char names[2][256] = {0};
  size_t count = 0;
  int result = zip->archive ? unzGoToFirstFile(zip->archive) : UNZ_BADZIPFILE;
  for (; result == UNZ_OK && count < 2; result = unzGoToNextFile(zip->archive)) {
    char *name = memset(names[count], 0, sizeof *names);
    if (unzGetCurrentFileInfo64(zip->archive, &facts, name, sizeof *names - 1, NULL, 0, NULL, 0) !=
            UNZ_OK ||
        !is_content(lap_str_of(name)))
      continue;
    unzGetFilePos64(zip->archive, &place);
    chosen = facts;
    count++;
  }
  if (count > 1)
    return LAP_FAIL(
        &stream->error,
        "%s is a zip archive of several files, such as %s and %s. Unpack it, and choose one",
        stream->name, names[0], names[1]);
  if (!count)
    return LAP_FAIL(&stream->error, "%s is a zip archive that is empty, damaged or cut short",
                    stream->name);
  if (chosen.flag & 1 || (chosen.compression_method && chosen.compression_method != Z_DEFLATED))
    return LAP_FAIL(
        &stream->error,
        "%s is a zip archive that is encrypted, or not packed with Deflate. Unpack it first",
        stream->name);
  return (unzGoToFilePos64(zip->archive, &place) == UNZ_OK &&
          unzOpenCurrentFile(zip->archive) == UNZ_OK) ||
         LAP_FAIL(&stream->error, "%s is a damaged zip archive", stream->name);
}

lap_zip *lap_zip_open(lap_stream *stream) {
  if (!stream->can_seek) {
    lap_error_set(&stream->error,
                  "%s is a zip archive, which cannot be read from a pipe. Give its path",
                  stream->name);
    return NULL;
  }
  lap_zip *zip = calloc(1, sizeof *zip);
  if (!zip) {
    lap_error_set_no_memory(&stream->error, stream->name);
    return NULL;
  }
  zlib_filefunc64_def calls = {open_stored, read_stored, NULL,       tell_stored,
                               seek_stored, do_nothing,  do_nothing, zip};
  zip->stream = stream;
  zip->archive = unzOpen2_64(stream->name, &calls);
  if (open_only_file(zip)) return zip;
  lap_zip_close(zip);
  return NULL;
}

size_t lap_zip_read(lap_zip *zip, char *bytes, size_t size) {
  size_t done = 0;
  while (done < size && !zip->has_ended) {
    const int got =
        unzReadCurrentFile(zip->archive, bytes + done, (unsigned)LAP_MIN(size - done, 1U << 30));
    zip->has_ended = got <= 0;
    if (got > 0)
      done += (size_t)got;
    else if (got < 0 || unzCloseCurrentFile(zip->archive) != UNZ_OK)
      lap_error_set(&zip->stream->error, "%s is a damaged zip archive: %s", zip->stream->name,
                    got < 0 ? "its file cannot be unpacked" : "the checksum is wrong");
  }
  return done;
}

void lap_zip_close(lap_zip *zip) {
  if (zip && zip->archive) unzClose(zip->archive);
  free(zip);
}
