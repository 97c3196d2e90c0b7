#include "engine/import/capture/side_files.h"

#include "base/units.h"
#include "capture/format.h"
#include "engine/import/reader.h"
#include <stdio.h>

// What the builder held before a file.
typedef struct {
  LAP_ARRAY(lap_thread_rows) rows; // for their counts
  uint32_t edge_count;
  int64_t first_ns, last_ns;
} earlier_content;

static bool note_content(lap_builder *builder, earlier_content *before) {
  *before = (earlier_content){.edge_count = builder->async_edges.count,
                              .first_ns = builder->first_ns,
                              .last_ns = builder->last_ns};
  LAP_EACH (const lap_thread_rows, rows, builder->rows)
    lap_builder_check(builder, LAP_APPEND(before->rows, *rows));
  builder->first_ns = INT64_MAX;
  builder->last_ns = INT64_MIN;
  return !builder->failed;
}

// With an unknown offset, what has come since is taken out again.
static void move_new_content(lap_builder *builder, const earlier_content *before,
                             int64_t offset_ns) {
  const bool is_kept = offset_ns != LAP_UNKNOWN_NS;
  for (uint32_t thread = 0; thread < builder->rows.count; thread++) {
    for (int kind = 0; kind < LAP_KIND_COUNT; kind++) {
      lap_row_list *list = &builder->rows.items[thread].of_kind[kind];
      const uint32_t first =
          thread < before->rows.count ? before->rows.items[thread].of_kind[kind].count : 0;
      if (!is_kept) list->count = first;
      for (uint32_t i = first; i < list->count; i++) list->items[i].start_ns += offset_ns;
    }
  }
  if (!is_kept) builder->async_edges.count = before->edge_count;
  for (uint32_t i = before->edge_count; i < builder->async_edges.count; i++)
    builder->async_edges.items[i].time_ns += offset_ns;
  const int64_t first_ns = builder->first_ns, last_ns = builder->last_ns;
  builder->first_ns = before->first_ns;
  builder->last_ns = before->last_ns;
  if (is_kept && first_ns <= last_ns)
    lap_builder_see_time(builder, first_ns + offset_ns, last_ns + offset_ns);
}

// A mark's time was read just before its event, so each gives too small an offset, and the largest
// is the best.
static int64_t offset_by_marks(const lap_segment_marks *marks) {
  int64_t offset_ns = LAP_UNKNOWN_NS;
  LAP_EACH (const lap_segment_mark, mark, *marks)
    if (mark->capture_ns > -LAP_FURTHEST_MOMENT_NS && mark->capture_ns < LAP_FURTHEST_MOMENT_NS)
      offset_ns = LAP_MAX(offset_ns, mark->capture_ns - mark->time_ns);
  return offset_ns;
}

static void mark_thread(lap_builder *builder, uint32_t thread, uint32_t process_id,
                        int64_t time_ns) {
  lap_text name = {0};
  lap_text_printf(&name, LAP_SEGMENT_THREAD_PREFIX "%s",
                  lap_texts_get(&builder->trace->strings, process_id).data);
  const lap_site site = {{lap_builder_string(builder, lap_text_view(&name)),
                          lap_builder_string(builder, LAP_STR(LAP_SEGMENT_THREAD_CATEGORY)),
                          process_id, lap_builder_string(builder, LAP_STR("thread"))}};
  lap_builder_add(builder, LAP_KIND_INSTANTS, thread,
                  (lap_row){.start_ns = time_ns, .site = lap_builder_site(builder, site)});
  lap_builder_check(builder, !name.failed);
  lap_text_free(&name);
}

static void mark_threads(lap_builder *builder, const lap_named_file *file,
                         const lap_side_reading *side) {
  lap_text id = {0};
  const lap_segment_mark *previous = NULL;
  LAP_EACH (const lap_segment_mark, mark, side->marks) {
    if (previous && previous->segment == mark->segment) continue;
    previous = mark;
    char label[16];
    snprintf(label, sizeof label, "%u", mark->segment);
    lap_text_truncate(&id, 0);
    lap_put_process_id(&id, file->run, lap_str_of(label));
    mark_thread(builder, mark->thread, lap_builder_string(builder, lap_text_view(&id)),
                mark->time_ns);
  }
  lap_builder_check(builder, !id.failed);
  lap_text_free(&id);
  if (side->has_profile && file->is_of_segment && builder->first_ns <= builder->last_ns)
    mark_thread(builder, lap_builder_thread(builder, file->process_id, file->thread_id),
                file->process_id, builder->first_ns);
}

static void merge(lap_builder *builder, const lap_named_file *file, const char *name,
                  const lap_source *source, const lap_trace_options *options, lap_error *fault) {
  earlier_content before;
  lap_side_reading side = {.process_id = file->process_id, .thread_id = file->thread_id};
  if (note_content(builder, &before)) {
    lap_read_side_file(builder, source, name, options, &side, fault);
    mark_threads(builder, file, &side);
    const bool is_in_range =
        builder->first_ns > -LAP_FURTHEST_MOMENT_NS && builder->last_ns < LAP_FURTHEST_MOMENT_NS;
    int64_t offset_ns = is_in_range ? offset_by_marks(&side.marks) : LAP_UNKNOWN_NS;
    if (is_in_range && offset_ns == LAP_UNKNOWN_NS) offset_ns = file->offset_ns;
    if (offset_ns == LAP_UNKNOWN_NS)
      lap_error_set(
          fault,
          "%s is left out, as nothing relates its clock to the capture's. It opens on its own",
          name);
    move_new_content(builder, &before, offset_ns);
  }
  free(before.rows.items);
  free(side.marks.items);
}

static bool is_plain_name(lap_str name) {
  return name.size && strcspn(name.data, "/\\") == name.size && !lap_str_is(name, "..") &&
         !lap_str_is(name, ".");
}

static bool is_repeated(const lap_named_files *files, const lap_named_file *file) {
  for (const lap_named_file *other = files->items; other < file; other++)
    if (other->name == file->name) return true;
  return false;
}

void lap_merge_side_files(lap_builder *builder, const lap_named_files *files,
                          const lap_source *source, const lap_trace_options *options) {
  lap_text name = {0};
  LAP_EACH (const lap_named_file, file, *files) {
    if (builder->failed || is_repeated(files, file)) continue;
    lap_text_set(&name, lap_texts_get(&builder->trace->strings, file->name));
    const char *shown = lap_text_c_string(&name);
    const char *code = "side_file_missing";
    lap_error fault = {0};
    lap_source side;
    if (!is_plain_name(lap_text_view(&name))) {
      lap_error_set(&fault, "%s is not a name in the capture's folder", shown);
    } else if (!source->open_beside) {
      lap_error_set(&fault, "%s cannot be looked for, as the capture has no folder", shown);
    } else if (source->open_beside(source->context, shown, &side, &fault)) {
      code = "side_file_unusable";
      merge(builder, file, shown, &side, options, &fault);
      source->close_beside(&side, &fault);
    }
    lap_builder_check(builder, !name.failed && fault.kind != LAP_FAILURE_NO_MEMORY);
    lap_warn(&builder->trace->frames->warnings, code, lap_error_is_set(&fault),
             "Of the files beside the capture: %s.", fault.message);
  }
  lap_text_free(&name);
}
