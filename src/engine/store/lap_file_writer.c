#include "base/hash.h"
#include "engine/store/lap_file_layout.h"

// The file is planned in full first, so that it can go to a pipe.
typedef struct {
  LAP_ARRAY(lap_str) pieces; // each starts on a multiple of LAP_IMAGE_ALIGNMENT
  uint64_t size_bytes;
  bool failed;
} plan;

static size_t padding_after(size_t size) {
  return (0 - size) % LAP_IMAGE_ALIGNMENT;
}

static lap_extent add_piece(plan *file, const void *bytes, size_t size) {
  const lap_extent extent = {file->size_bytes, size, lap_hash_bytes(bytes, size)};
  if (size) file->failed |= !LAP_APPEND(file->pieces, (lap_str){bytes, size});
  file->size_bytes += size + padding_after(size);
  return extent;
}

static void add_chunks(plan *file, const lap_trace *trace, lap_text *directory) {
  for (uint32_t kind = 0; kind < LAP_KIND_COUNT; kind++)
    LAP_EACH (const lap_chunk, chunk, trace->chunks[kind]) {
      lap_image_chunk stored = {.kind = kind,
                                .row_count = chunk->row_count,
                                .first_start_ns = chunk->first_start_ns,
                                .last_start_ns = chunk->last_start_ns,
                                .last_end_ns = chunk->last_end_ns};
      for (int field = 0; field < LAP_FIELD_COUNT; field++) {
        const lap_column *column = &chunk->columns[field];
        stored.columns[field].extent =
            add_piece(file, column->data, (size_t)chunk->row_count * column->width_bytes);
        stored.columns[field].base = column->base;
      }
      lap_text_append(directory, (lap_str){(const char *)&stored, sizeof stored});
    }
}

// Sampled stacks are unfolded into rows that the file lacks, so their lanes are left out.
static void add_zoom(plan *file, const lap_zoom *zoom, lap_text *directory,
                     lap_image_trailer *trailer) {
  for (uint32_t index = 0; index < zoom->tracks.count; index++) {
    const lap_zoom_track *track = &zoom->tracks.items[index];
    for (uint32_t i = 0; track->kind != LAP_KIND_STACKS && i < track->lane_count; i++) {
      const lap_zoom_lane *lane = &zoom->lanes.items[track->first_lane + i];
      const lap_image_lane stored = {
          index,
          lane->code,
          lane->tier,
          lane->depth,
          lane->leaf_count,
          lane->node_count,
          add_piece(file, lane->nodes, lane->node_count * sizeof *lane->nodes)};
      lap_text_append(directory, (lap_str){(const char *)&stored, sizeof stored});
    }
  }
  trailer->lanes = add_piece(file, directory->data, directory->size);
}

#define ADD_TABLE(section, array)                                                                  \
  header.sections[section] = add_piece(&file, (array).items, (array).count * sizeof *(array).items)
#define ADD_TEXT(section, text)                                                                    \
  header.sections[section] = add_piece(&file, (text).data, (text).size)

static bool write_image(const lap_trace *trace, const lap_zoom *zoom, lap_str frames,
                        const lap_sink *sink) {
  lap_image_header header = {.version = LAP_IMAGE_VERSION,
                             .header_bytes = sizeof header,
                             .origin_ns = trace->origin_ns,
                             .end_ns = trace->end_ns};
  memcpy(header.magic, LAP_IMAGE_MAGIC, sizeof header.magic);
  plan file = {0};
  lap_text directory = {0}, warnings = {0}, lanes = {0};
  lap_image_trailer trailer = {0};
  LAP_EACH (const lap_warning, warning, trace->warnings) {
    const lap_image_warning stored = {warning->count, (uint32_t)warning->code.size,
                                      (uint32_t)warning->text.size};
    lap_text_append(&warnings, (lap_str){(const char *)&stored, sizeof stored});
    lap_text_append(&warnings, lap_text_view(&warning->code));
    lap_text_append(&warnings, lap_text_view(&warning->text));
  }
  add_piece(&file, &header, sizeof header);
  ADD_TEXT(LAP_SECTION_STRING_BYTES, trace->strings.bytes);
  ADD_TABLE(LAP_SECTION_STRINGS, trace->strings.entries);
  ADD_TEXT(LAP_SECTION_ARGUMENT_BYTES, trace->arguments.bytes);
  ADD_TABLE(LAP_SECTION_ARGUMENTS, trace->arguments.entries);
  ADD_TABLE(LAP_SECTION_SITES, trace->sites);
  ADD_TABLE(LAP_SECTION_LANES, trace->lanes);
  ADD_TABLE(LAP_SECTION_THREADS, trace->threads);
  ADD_TABLE(LAP_SECTION_PROCESSES, trace->processes);
  ADD_TABLE(LAP_SECTION_STACKS, trace->stacks);
  ADD_TEXT(LAP_SECTION_WARNINGS, warnings);
  add_chunks(&file, trace, &directory);
  ADD_TEXT(LAP_SECTION_CHUNKS, directory);
  if (zoom->tracks.count || frames.size) {
    memcpy(trailer.magic, LAP_IMAGE_ZOOM_MAGIC, sizeof trailer.magic);
    add_zoom(&file, zoom, &lanes, &trailer);
    if (frames.size) trailer.frames = add_piece(&file, frames.data, frames.size);
    add_piece(&file, &trailer, sizeof trailer);
  }
  header.file_bytes = file.size_bytes;
  header.checksum = lap_hash_bytes(&header, offsetof(lap_image_header, checksum));

  static const char ZEROS[LAP_IMAGE_ALIGNMENT];
  bool went_well = !file.failed && !directory.failed && !warnings.failed && !lanes.failed;
  LAP_EACH (const lap_str, piece, file.pieces)
    went_well = went_well && sink->write(sink->context, *piece) &&
                sink->write(sink->context, (lap_str){ZEROS, padding_after(piece->size)});
  free(file.pieces.items);
  lap_text_free(&directory);
  lap_text_free(&warnings);
  lap_text_free(&lanes);
  return went_well;
}

bool lap_image_write(const lap_trace *trace, const lap_sink *sink) {
  return write_image(trace, &(lap_zoom){0}, LAP_STR(""), sink);
}

bool lap_image_write_indexed(const lap_trace *trace, uint64_t least_rows, const lap_sink *sink) {
  uint64_t row_count = 0;
  for (lap_kind kind = 0; kind < LAP_KIND_COUNT; kind++)
    row_count += lap_trace_row_count(trace, kind);
  lap_zoom zoom = {0};
  const bool has_index =
      row_count >= least_rows && lap_zoom_build(&zoom, trace, trace->origin_ns, NULL);
  lap_text frames = {0};
  if (trace->frames && !trace->frames->is_from_spans)
    lap_frame_table_encode(trace->frames, 0, &frames);
  const bool went_well = !frames.failed && write_image(trace, has_index ? &zoom : &(lap_zoom){0},
                                                       lap_text_view(&frames), sink);
  lap_text_free(&frames);
  lap_zoom_free(&zoom);
  return went_well;
}
