// A few habits that cost time or memory. Each finding gives the figures that show it.
#include "analysis/frames/summary.h"
#include "base/json_value.h"

enum {
  LEAST_FRAMES = 10,
  LEAST_PERCENT_OF_FRAMES = 90,
  MOST_RESOURCE_IDS = 1 << 16,
  MOST_UNREAD = 3
};

// Returns NULL if memory runs out.
static lap_text *add_finding(lap_summary *summary, const char *code, bool *has_memory) {
  *has_memory &= LAP_APPEND(summary->findings, (lap_finding){.code = code}) != 0;
  return *has_memory ? &summary->findings.items[summary->findings.count - 1].text : NULL;
}

static void find_leak(lap_summary *summary, bool *has_memory) {
  const lap_memory_summary *memory = &summary->memory;
  lap_text *text =
      memory->bytes_per_second > 0 ? add_finding(summary, "memory_grows", has_memory) : NULL;
  if (!text) return;
  lap_text_put(text, "GPU memory grows by ");
  lap_put_bytes(text, memory->bytes_per_second);
  lap_text_put(text, " a second");
  if (memory->growing.count) {
    lap_text_put(text, ": ");
    lap_put_resource_group(text, summary->table, &memory->growing);
    lap_text_put(text, memory->growing.count == 1 ? " is alive" : " are alive");
  }
  lap_text_printf(text, ". %s those that are no longer needed.",
                  memory->growing.is_heap            ? "Free"
                  : summary->table->lacks_gpu_starts ? "Delete"
                                                     : "Call destroy() on");
}

static void find_habit(lap_summary *summary, lap_count_kind kind, const char *code,
                       const char *habit, const char *advice, bool *has_memory) {
  const lap_counter_summary *counter = lap_summary_count(summary, kind);
  if (!counter || counter->steady_frames < LEAST_FRAMES ||
      counter->active_frames * 100 < counter->steady_frames * LEAST_PERCENT_OF_FRAMES)
    return;
  lap_text *text = add_finding(summary, code, has_memory);
  if (text)
    lap_text_printf(text, "%s in %llu of %llu %ss, %.4g a %s. %s", habit,
                    (unsigned long long)counter->active_frames,
                    (unsigned long long)counter->steady_frames, lap_summary_unit(summary),
                    lap_ratio(counter->steady_total, counter->steady_frames),
                    lap_summary_unit(summary), advice);
}

static uint32_t id_of(lap_json_value use) {
  const int64_t id = lap_json_scaled(lap_json_get(lap_json_get(use, "resource"), "id"), 0, 0);
  return id > 0 && id < MOST_RESOURCE_IDS ? (uint32_t)id : 0;
}

static lap_json_value kind_of(lap_json_value use) {
  return lap_json_get(lap_json_get(use, "resource"), "kind");
}

// Returns the first of its outputs if none of them is read, else an absent value.
static lap_json_value unread_output(lap_json_value command, const bool *is_read) {
  lap_json_value first = {0};
  LAP_JSON_EACH_ITEM (use, lap_json_get(command, "uses")) {
    if (lap_json_is(lap_json_get(use, "access"), "read")) continue;
    if (is_read[id_of(use)] || lap_json_is(kind_of(use), "canvas")) return (lap_json_value){0};
    // Two resources may swap places in each frame, so that the next frame reads this one.
    LAP_JSON_EACH_ITEM (input, lap_json_get(command, "after"))
      if (!lap_json_get(input, "from").type &&
          lap_str_equal(kind_of(input).source, kind_of(use).source))
        return (lap_json_value){0};
    if (!first.type) first = use;
  }
  return first;
}

// NULL unless the part runs in nearly every frame.
static const lap_part_mean *regular_part(const lap_summary *summary, lap_str name) {
  LAP_EACH (const lap_part_mean, part, summary->sides[LAP_SIDE_GPU].parts)
    if (lap_str_equal(part->name, name))
      return part->calls * 100 >= LEAST_PERCENT_OF_FRAMES ? part : NULL;
  return NULL;
}

static void find_unread_passes(lap_summary *summary, lap_json_value commands, bool *has_memory) {
  bool *is_read = calloc(MOST_RESOURCE_IDS, sizeof *is_read), draws_to_canvas = false;
  *has_memory &= is_read != NULL;
  if (!is_read) return;
  is_read[0] = true;
  LAP_JSON_EACH_ITEM (command, commands)
    LAP_JSON_EACH_ITEM (use, lap_json_get(command, "uses")) {
      is_read[id_of(use)] |= !lap_json_is(lap_json_get(use, "access"), "write");
      draws_to_canvas |= lap_json_is(kind_of(use), "canvas");
    }
  lap_text scratch = {0};
  uint32_t count = 0;
  // Without a canvas, the frame's last output is what the program is for.
  LAP_JSON_EACH_ITEM (command, commands) {
    const lap_json_value output = draws_to_canvas && count < MOST_UNREAD
                                      ? unread_output(command, is_read)
                                      : (lap_json_value){0};
    const lap_part_mean *part =
        output.type
            ? regular_part(summary, lap_json_str(lap_json_get(command, "displayName"), &scratch))
            : NULL;
    lap_text *text = part ? add_finding(summary, "unread_pass", has_memory) : NULL;
    if (!text) continue;
    count++;
    is_read[id_of(output)] = true;
    const lap_str label =
        lap_json_str(lap_json_get(lap_json_get(output, "resource"), "label"), &scratch);
    lap_text_printf(text,
                    "The pass \"%.*s\" takes %.3g ms a frame, and nothing in the captured frame "
                    "reads its output",
                    LAP_STR_ARGS(part->name), part->mean_ns / 1e6);
    if (label.size) lap_text_printf(text, " \"%.*s\"", LAP_STR_ARGS(label));
    lap_text_put(text, ". Run it only in frames that need it.");
  }
  lap_text_free(&scratch);
  free(is_read);
}

static bool is_of_chosen_segment(const lap_summary *summary, lap_json_value row) {
  return !summary->options.has_segment ||
         lap_json_scaled(lap_json_get(row, "segment"), 0, 0) == summary->options.segment_id;
}

bool lap_collect_findings(lap_summary *summary) {
  bool has_memory = true;
  find_leak(summary, &has_memory);
  find_habit(summary, LAP_COUNT_PIPELINES_CREATED, "pipelines_every_frame", "Pipelines are created",
             "Create each once, and keep it.", &has_memory);
  find_habit(summary, LAP_COUNT_BIND_GROUPS_CREATED, "bind_groups_every_frame",
             "Bind groups are created", "Keep those whose resources do not change.", &has_memory);
  // A wait is what ends a burst.
  if (!summary->by_bursts)
    find_habit(summary, LAP_COUNT_GPU_WAITS, "waits_every_frame", "The program waits for the GPU",
               "The CPU and the GPU then take turns. Use the result a frame or two later.",
               &has_memory);
  const lap_text *graphs = &summary->table->frame_graphs;
  lap_json_value last = {0};
  LAP_JSON_EACH_ITEM (row, ((lap_json_value){graphs->size ? LAP_JSON_ARRAY : LAP_JSON_ABSENT,
                                             lap_text_view(graphs)}))
    if (is_of_chosen_segment(summary, row)) last = row;
  // What a WebGL pass reads is only assumed.
  if (last.type && !summary->table->lacks_gpu_starts &&
      summary->sides[LAP_SIDE_GPU].frame_count >= LEAST_FRAMES)
    find_unread_passes(summary, lap_json_get(lap_json_get(last, "capture"), "commands"),
                       &has_memory);
  LAP_EACH (const lap_finding, finding, summary->findings) has_memory &= !finding->text.failed;
  return has_memory;
}
