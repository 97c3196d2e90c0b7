#include "engine/open/zip.h"

#include "base/array.h"
#include "base/words.h"
#include "os/zip_archive.h"

struct lap_zip {
  lap_stream *stream;
  lap_zip_archive *archive;
  bool has_ended;
};

static size_t read_stored(void *context, uint64_t offset, char *bytes, size_t size) {
  lap_stream *stream = context;
  const ptrdiff_t got = lap_stream_read_at(stream, offset, bytes, size);
  if (got <= 0) return 0;
  stream->taken_bytes = offset + (uint64_t)got;
  return (size_t)got;
}

// Folders, and what macOS adds to an archive, do not count.
static bool is_content(lap_str name) {
  return !lap_str_ends_with(name, "/") && !lap_str_starts_with(name, "__MACOSX/") &&
         !lap_str_ends_with(name, ".DS_Store");
}

static bool open_only_file(lap_zip *zip) {
  lap_stream *stream = zip->stream;
  lap_zip_entry files[2];
  size_t count = 0;
  for (lap_zip_entry entry; count < 2 && lap_zip_next_entry(zip->archive, &entry);)
    if (is_content(lap_str_of(entry.name))) files[count++] = entry;
  if (count > 1)
    return LAP_FAIL(
        &stream->error,
        "%s is a zip archive of several files, such as %s and %s. Unpack it, and choose one",
        stream->name, files[0].name, files[1].name);
  if (!count)
    return LAP_FAIL(&stream->error, "%s is a zip archive that is empty, damaged or cut short",
                    stream->name);
  if (files->is_encrypted || (files->method != LAP_ZIP_STORED && files->method != LAP_ZIP_DEFLATED))
    return LAP_FAIL(
        &stream->error,
        "%s is a zip archive that is encrypted, or not packed with Deflate. Unpack it first",
        stream->name);
  return lap_zip_open_entry(zip->archive, files) ||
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
  if (zip)
    zip->archive =
        lap_zip_archive_open((lap_zip_source){stream->stored_bytes, read_stored, stream});
  if (!zip || !zip->archive) {
    free(zip);
    lap_error_set_no_memory(&stream->error, stream->name);
    return NULL;
  }
  zip->stream = stream;
  if (open_only_file(zip)) return zip;
  lap_zip_close(zip);
  return NULL;
}

size_t lap_zip_read(lap_zip *zip, char *bytes, size_t size) {
  size_t done = 0;
  while (done < size && !zip->has_ended) {
    const char *damage;
    const size_t got =
        lap_zip_read_entry(zip->archive, bytes + done, LAP_MIN(size - done, 1U << 30), &damage);
    zip->has_ended = !got;
    done += got;
    if (damage)
      lap_error_set(&zip->stream->error, "%s is a damaged zip archive: %s", zip->stream->name,
                    damage);
  }
  return done;
}

void lap_zip_close(lap_zip *zip) {
  if (zip) lap_zip_archive_close(zip->archive);
  free(zip);
}
