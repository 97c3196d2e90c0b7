#include "sdk/log_file.h"

#include "capture/machine/machine_rows.h"
#include "capture/write/rows.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/machine.h"
#include "os/this_process.h"
#include "probe/wire/sdk_reader.h"

#include <errno.h>
#include <limits.h>

enum { WRITE_BYTES = 1 << 18 };

typedef struct {
  int fd;
  lap_text rows;
  lap_game_reader reader;
  bool needs_run_row;
  uint64_t frame_count;
  int cause; // the errno of the first failure
} batch;

static bool make_folders(lap_text *path) {
  for (char *end = path->data + 1;; end++) {
    const char mark = *end;
    if (mark && *lap_file_name_of((char[]){mark, '\0'})) continue; // it is no separator
    *end = '\0';
    const bool exists =
        lap_facts_of_path(path->data).type || lap_make_folder(path->data) || errno == EEXIST;
    *end = mark;
    // A drive or a server at the start of a Windows path is no folder, so only the end counts.
    if (!mark || (!exists && lap_this_system() != LAP_WINDOWS)) return exists;
  }
}

// Names the file. The path is absolute, so that the program may change its working folder.
static bool choose_path(lap_text *path, const char *folder) {
  lap_text_set(path, lap_str_of(folder));
  char absolute[PATH_MAX];
  if (path->failed || !make_folders(path) || !lap_real_path(folder, absolute)) return false;
  lap_text_set(path, lap_str_of(absolute));
  lap_text_put_utc(path, lap_wall_ns(), "/gpulap-%Y%m%dT%H%M%SZ");
  lap_text_printf(path, "-%d-%lld.jsonl", lap_process_id(),
                  (long long)(lap_monotonic_ns() / LAP_US_NS));
  return !path->failed;
}

static int open_at_end(lap_log_file *file, const char *folder) {
  if (file->path.size) {
    const int fd = lap_file_open_to_append(file->path.data);
    if (fd < 0 && errno != ENOENT) return -1;
    const uint64_t size_bytes = lap_facts_of_file(fd).size_bytes;
    if (fd >= 0 && size_bytes >= file->whole_bytes) {
      // Half a batch is left only if cutting it off failed too.
      if (size_bytes == file->whole_bytes || lap_file_truncate(fd, file->whole_bytes)) return fd;
    }
    lap_file_close(fd);
    file->whole_bytes = 0; // it was moved away or changed, so a new file starts
  }
  return choose_path(&file->path, folder) ? lap_file_create(file->path.data) : -1;
}

static void write_text(batch *out, const lap_text *rows) {
  if (out->cause) return;
  if (rows->failed)
    out->cause = ENOMEM;
  else if (lap_write_all(out->fd, lap_text_view(rows)) < rows->size)
    out->cause = errno;
}

static void write_rows(batch *out) {
  write_text(out, &out->rows);
  lap_text_clear(&out->rows);
}

// Reads a segment through. With `writes`, it writes the frames; without, it returns the first one's
// budget.
static int64_t read_segment(batch *out, const lap_spool *records, bool writes) {
  lap_game_reader *reader = &out->reader;
  int64_t budget_ns = 0;
  for (const lap_spool_chunk *chunk = records->first; chunk && !out->cause; chunk = chunk->next) {
    lap_str bytes = {chunk->bytes, chunk->size};
    for (lap_game_event event;
         !out->cause && (event = lap_game_read(reader, &bytes)) != LAP_GAME_READ_ALL;) {
      if (event == LAP_GAME_READ_DAMAGE) out->cause = ENOMEM;
      if (event != LAP_GAME_READ_FRAME) continue;
      if (!budget_ns) budget_ns = reader->frame.budget_ns;
      if (!writes) continue;
      lap_row_frame(&out->rows, &reader->frame);
      out->frame_count++;
      if (out->rows.size >= WRITE_BYTES) write_rows(out);
    }
  }
  return budget_ns;
}

void lap_row_own_run(lap_text *out, int64_t started_wall_ns, int64_t budget_ns,
                     const lap_game_reader *reader) {
  lap_row_run(out, &(lap_run_facts){.target = lap_program_name(),
                                    .started_wall_ns = started_wall_ns,
                                    .budget_ns = budget_ns,
                                    .pid = lap_process_id(),
                                    .facts = reader->run_facts,
                                    .fact_names = &reader->strings});
}

void lap_row_batch_end(lap_text *out, uint64_t frame_count, uint32_t segment_count) {
  lap_row_capture_end(out, &(lap_end_facts){.frame_rows = frame_count,
                                            .segment_count = segment_count,
                                            .reason = "closed"});
}

static void write_segment(batch *out, const lap_closed_segment *segment) {
  // The first reading finds every definition, so that the segment's row is final.
  const int64_t budget_ns = read_segment(out, &segment->records, false);
  if (out->needs_run_row)
    lap_row_own_run(&out->rows, segment->opened_wall_ns, budget_ns, &out->reader);
  out->needs_run_row = false;
  lap_row_process_segment(&out->rows, &out->reader.segment, &out->reader.strings);
  lap_game_write_losses(&out->reader, &out->rows);
  read_segment(out, &segment->records, true);
}

static void write_batch(batch *out, const lap_closed_segments *segments) {
  LAP_EACH (const lap_closed_segment, segment, *segments) write_segment(out, segment);
  // Some file systems report a full disk only here, and the closing row must not lie.
  write_rows(out);
  if (!out->cause && !lap_file_sync(out->fd) && errno != EINVAL) out->cause = errno;
  lap_row_batch_end(&out->rows, out->frame_count, segments->count);
  write_rows(out);
}

static batch begin_batch(lap_log_file *file, const char *folder) {
  batch out = {.fd = open_at_end(file, folder)};
  out.cause = out.fd < 0 ? errno : 0;
  out.needs_run_row = file->whole_bytes == 0;
  return out;
}

static bool cut_back(const lap_log_file *file) {
  const int fd = lap_file_open_to_append(file->path.data);
  const bool is_cut = fd >= 0 && lap_file_truncate(fd, file->whole_bytes);
  lap_file_close(fd);
  return is_cut;
}

// Keeps what was written, or takes all of it back.
static bool end_batch(lap_log_file *file, batch *out, lap_error *error) {
  if (out->fd >= 0) {
    const uint64_t size_bytes = lap_facts_of_file(out->fd).size_bytes;
    if (!lap_file_close(out->fd) && !out->cause) out->cause = errno;
    if (!out->cause)
      file->whole_bytes = size_bytes;
    else if (file->whole_bytes == 0)
      lap_remove_file(file->path.data);
    else if (!cut_back(file))
      lap_error_set(error, "cannot write %s: %s; it ends in half a batch until a save works",
                    file->path.data, strerror(out->cause));
  }
  if (out->cause)
    lap_error_set(error, "cannot write %s: %s", lap_text_c_string(&file->path),
                  strerror(out->cause));
  if (file->whole_bytes == 0) lap_text_clear(&file->path);
  lap_text_free(&out->rows);
  lap_game_reader_free(&out->reader);
  return !out->cause;
}

bool lap_log_file_append(lap_log_file *file, const char *folder,
                         const lap_closed_segments *segments, uint64_t *frame_count,
                         lap_error *error) {
  batch out = begin_batch(file, folder);
  if (out.fd >= 0) write_batch(&out, segments);
  *frame_count = out.frame_count;
  return end_batch(file, &out, error);
}

bool lap_log_file_append_rows(lap_log_file *file, const char *folder, const lap_text *head,
                              const lap_text *rows, lap_error *error) {
  batch out = begin_batch(file, folder);
  if (out.needs_run_row) write_text(&out, head);
  write_text(&out, rows);
  return end_batch(file, &out, error);
}
