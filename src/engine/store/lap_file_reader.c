// Checksums catch damage. Every offset and id in the tables is checked as well, and whatever reads
// a column bounds the codes in it, so not even a forged file leads outside the image.
#include "base/hash.h"
#include "engine/store/lap_file_layout.h"
#include "engine/store/tasks.h"

typedef struct {
  char *bytes;
  size_t size;
  const lap_image_header *header;
  const lap_image_chunk *chunks;
  uint32_t chunk_count;
  const lap_image_lane *lanes;
  const lap_extent **damaged; // by task: the first extent whose checksum is wrong
  lap_str frames;
  bool skips_bulk;
  uint64_t fault_offset;
} reading;

static bool is_inside(const reading *file, const lap_extent *extent) {
  return extent->offset % 8 == 0 && extent->offset <= file->size &&
         extent->size_bytes <= file->size - extent->offset;
}

static bool is_intact(const reading *file, const lap_extent *extent) {
  return lap_hash_bytes(file->bytes + extent->offset, (size_t)extent->size_bytes) ==
         extent->checksum;
}

// A task for each section, then one for each chunk, then one for each lane of the zoom index.
static void check_sums(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  const reading *file = context;
  if (index < LAP_SECTION_COUNT) {
    const lap_extent *extent = &file->header->sections[index];
    const bool is_bulk = index == LAP_SECTION_ARGUMENT_BYTES || index == LAP_SECTION_ARGUMENTS;
    if (!(file->skips_bulk && is_bulk) && !is_intact(file, extent)) file->damaged[index] = extent;
    return;
  }
  if (index - LAP_SECTION_COUNT >= file->chunk_count) {
    const lap_extent *extent = &file->lanes[index - LAP_SECTION_COUNT - file->chunk_count].nodes;
    if (!is_intact(file, extent)) file->damaged[index] = extent;
    return;
  }
  for (int field = 0; field < LAP_FIELD_COUNT; field++) {
    const lap_extent *extent = &file->chunks[index - LAP_SECTION_COUNT].columns[field].extent;
    if (is_inside(file, extent) && !is_intact(file, extent)) file->damaged[index] = extent;
  }
}

static bool texts_are_sound(const lap_texts *texts) {
  LAP_EACH (const lap_text_entry, entry, texts->entries)
    if (!lap_text_entry_is_sound(texts, entry)) return false;
  return texts->entries.count > 0;
}

static bool ids_are_sound(const lap_trace *trace, bool skips_bulk) {
  const uint32_t strings = trace->strings.entries.count;
  bool is_sound = texts_are_sound(&trace->strings) &&
                  (skips_bulk || texts_are_sound(&trace->arguments)) &&
                  trace->origin_ns <= trace->end_ns;
  LAP_EACH (const lap_site, site, trace->sites)
    for (int by = 0; by < LAP_SITE_DIMENSIONS; by++) is_sound &= site->strings[by] < strings;
  LAP_EACH (const lap_lane, lane, trace->lanes)
    is_sound &= lane->thread < trace->threads.count && lane->kind < LAP_KIND_COUNT &&
                lane->depth < trace->lanes.count && lane->tier < trace->lanes.count;
  LAP_EACH (const lap_owner, thread, trace->threads)
    is_sound &= thread->process < trace->processes.count;
  for (uint32_t i = 1; i < trace->stacks.count; i++)
    is_sound &=
        trace->stacks.items[i].parent < i && trace->stacks.items[i].site < trace->sites.count;
  return is_sound;
}

static bool read_warnings(const reading *file, lap_trace *trace) {
  const lap_extent *extent = &file->header->sections[LAP_SECTION_WARNINGS];
  const char *at = file->bytes + extent->offset, *end = at + extent->size_bytes;
  lap_text code = {0};
  for (lap_image_warning stored; (size_t)(end - at) >= sizeof stored;) {
    memcpy(&stored, at, sizeof stored);
    if ((uint64_t)stored.code_bytes + stored.text_bytes + sizeof stored > (size_t)(end - at) ||
        stored.text_bytes > INT32_MAX)
      break;
    lap_text_set(&code, (lap_str){at + sizeof stored, stored.code_bytes});
    at += sizeof stored + stored.code_bytes;
    lap_warn(&trace->warnings, lap_text_c_string(&code), stored.count, "%.*s",
             (int)stored.text_bytes, at);
    at += stored.text_bytes;
  }
  trace->warnings.failed |= code.has_ever_failed;
  lap_text_free(&code);
  return at == end;
}

static bool read_chunk(const reading *file, const lap_image_chunk *stored, lap_chunk *chunk) {
  if (stored->kind >= LAP_KIND_COUNT || !stored->row_count || stored->row_count > LAP_CHUNK_ROWS)
    return false;
  *chunk = (lap_chunk){.row_count = stored->row_count,
                       .has_bounds = true,
                       .first_start_ns = stored->first_start_ns,
                       .last_start_ns = stored->last_start_ns,
                       .last_end_ns = stored->last_end_ns};
  for (int field = 0; field < LAP_FIELD_COUNT; field++) {
    const lap_extent *extent = &stored->columns[field].extent;
    const uint64_t width = extent->size_bytes / stored->row_count;
    if (!is_inside(file, extent) || width * stored->row_count != extent->size_bytes || width > 8 ||
        width & (width - 1))
      return false;
    chunk->columns[field] =
        (lap_column){file->bytes + extent->offset, stored->columns[field].base, (uint32_t)width, 0};
  }
  return true;
}

static bool lane_is_sound(const reading *file, const lap_image_lane *lane) {
  uint64_t node_count = lane->leaf_count;
  for (uint64_t level = node_count; level > 1; node_count += level)
    level = (level + LAP_ZOOM_FANOUT - 1) / LAP_ZOOM_FANOUT;
  return node_count && node_count == lane->node_count && is_inside(file, &lane->nodes) &&
         lane->nodes.size_bytes == node_count * sizeof(lap_zoom_node);
}

// True also for a file with no trailer.
static bool read_trailer(reading *file, lap_trace *trace) {
  lap_image_trailer trailer;
  memcpy(&trailer, file->bytes + file->size - sizeof trailer, sizeof trailer);
  if (memcmp(trailer.magic, LAP_IMAGE_ZOOM_MAGIC, sizeof trailer.magic) != 0) return true;
  file->fault_offset = file->size - sizeof trailer;
  if (!is_inside(file, &trailer.lanes) || !is_intact(file, &trailer.lanes)) return false;
  trace->stored_lanes.items = file->lanes = (const void *)(file->bytes + trailer.lanes.offset);
  trace->stored_lanes.count =
      (uint32_t)LAP_MIN(trailer.lanes.size_bytes / sizeof *file->lanes, INT32_MAX);
  LAP_EACH (const lap_image_lane, lane, trace->stored_lanes)
    if (!lane_is_sound(file, lane)) return false;
  if (trailer.frames.size_bytes) {
    if (!is_inside(file, &trailer.frames) || !is_intact(file, &trailer.frames)) return false;
    file->frames =
        (lap_str){file->bytes + trailer.frames.offset, (size_t)trailer.frames.size_bytes};
  }
  file->fault_offset = 0;
  return true;
}

#define BORROW_TABLE(array, section)                                                               \
  ((array).items = (void *)(file->bytes + sections[section].offset),                               \
   (array).count = (uint32_t)(sections[section].size_bytes / sizeof *(array).items))
#define BORROW_TEXT(text, section)                                                                 \
  ((text).data = file->bytes + sections[section].offset,                                           \
   (text).size = (size_t)sections[section].size_bytes)

static const char OUT_OF_MEMORY[] = "out of memory";

// Returns what is wrong, or NULL.
static const char *read_image(reading *file, lap_trace *trace, const lap_workers *workers) {
  const lap_extent *sections = file->header->sections;
  if (file->header->checksum != lap_hash_bytes(file->header, offsetof(lap_image_header, checksum)))
    return "the header's checksum is wrong";
  if (file->header->file_bytes != file->size) {
    file->fault_offset = LAP_MIN(file->size, file->header->file_bytes);
    return file->size < file->header->file_bytes ? "the file is cut short" : "bytes follow its end";
  }
  for (int section = 0; section < LAP_SECTION_COUNT; section++)
    if (!is_inside(file, &sections[section])) return "a section lies outside the file";
  file->chunks = (const void *)(file->bytes + sections[LAP_SECTION_CHUNKS].offset);
  const uint32_t chunk_count =
      (uint32_t)(sections[LAP_SECTION_CHUNKS].size_bytes / sizeof *file->chunks);
  file->chunk_count = chunk_count;
  if (!read_trailer(file, trace)) return "its frame table or its zoom index is malformed";
  const uint32_t task_count =
      LAP_SECTION_COUNT + (file->skips_bulk ? 0 : chunk_count + trace->stored_lanes.count);
  file->damaged = calloc(task_count, sizeof *file->damaged);
  if (!file->damaged) return OUT_OF_MEMORY;
  lap_run_tasks(workers, check_sums, file, task_count);
  for (uint32_t i = 0; i < task_count; i++) {
    if (!file->damaged[i]) continue;
    file->fault_offset = file->damaged[i]->offset;
    return "the part that starts there has a wrong checksum";
  }
  trace->origin_ns = file->header->origin_ns;
  trace->end_ns = file->header->end_ns;
  BORROW_TEXT(trace->strings.bytes, LAP_SECTION_STRING_BYTES);
  BORROW_TABLE(trace->strings.entries, LAP_SECTION_STRINGS);
  BORROW_TEXT(trace->arguments.bytes, LAP_SECTION_ARGUMENT_BYTES);
  BORROW_TABLE(trace->arguments.entries, LAP_SECTION_ARGUMENTS);
  BORROW_TABLE(trace->sites, LAP_SECTION_SITES);
  BORROW_TABLE(trace->lanes, LAP_SECTION_LANES);
  BORROW_TABLE(trace->threads, LAP_SECTION_THREADS);
  BORROW_TABLE(trace->processes, LAP_SECTION_PROCESSES);
  BORROW_TABLE(trace->stacks, LAP_SECTION_STACKS);
  if (!ids_are_sound(trace, file->skips_bulk) || !read_warnings(file, trace))
    return "its tables contradict each other";
  for (uint32_t i = 0; i < chunk_count; i++) {
    lap_chunk chunk;
    file->fault_offset = sections[LAP_SECTION_CHUNKS].offset + i * sizeof *file->chunks;
    if (!read_chunk(file, &file->chunks[i], &chunk)) return "a chunk is malformed";
    if (!LAP_APPEND(trace->chunks[file->chunks[i].kind], chunk)) return OUT_OF_MEMORY;
  }
  const lap_failure failure =
      file->frames.size ? lap_trace_decode_frames(trace, file->frames) : LAP_NO_FAILURE;
  if (failure == LAP_FAILURE_DAMAGED) {
    file->fault_offset = (uint64_t)(file->frames.data - file->bytes);
    return "its frame table is malformed";
  }
  return !failure && !trace->warnings.failed && lap_trace_index_dimensions(trace) ? NULL
                                                                                  : OUT_OF_MEMORY;
}

lap_trace *lap_image_open(void *image, size_t size_bytes, const char *name,
                          const lap_trace_options *options, lap_error *error) {
  reading file = {
      .bytes = image, .size = size_bytes, .header = image, .skips_bulk = options->skip_checksums};
  if (size_bytes < sizeof *file.header || memcmp(image, LAP_IMAGE_MAGIC, 8) != 0) {
    lap_error_set(error, "%s is cut short or damaged in its header", name);
    return NULL;
  }
  if (file.header->version != LAP_IMAGE_VERSION) {
    lap_error_set(error, "%s is a .lap file of version %u, and this gpulap reads version %u", name,
                  file.header->version, (unsigned)LAP_IMAGE_VERSION);
    return NULL;
  }
  lap_trace *trace = calloc(1, sizeof *trace);
  if (trace) *trace = (lap_trace){.image = image, .image_bytes = size_bytes};
  const char *fault = trace ? read_image(&file, trace, options->workers) : OUT_OF_MEMORY;
  free(file.damaged);
  if (!fault) return trace;
  if (fault == OUT_OF_MEMORY) lap_error_set_no_memory(error, name);
  lap_error_set_damaged(error, name, file.fault_offset, fault);
  lap_trace_close(trace);
  return NULL;
}
