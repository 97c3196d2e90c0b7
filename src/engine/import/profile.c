#include "engine/import/profile.h"

static uint64_t read_id(lap_cursor *cursor) {
  const lap_str text = lap_raw_text(lap_cursor_value(cursor));
  return lap_hash_bytes(text.data, text.size);
}

static uint32_t read_string(const lap_profile *profile, lap_cursor *cursor) {
  return lap_builder_string(profile->builder, lap_cursor_text(cursor));
}

static void read_frame_member(const lap_profile *profile, lap_cursor *cursor,
                              lap_profile_node *node) {
  const bool counts_from_0 = lap_cursor_key_is(cursor, "lineNumber");
  int64_t line = -1;
  if (lap_cursor_key_is(cursor, "functionName") || lap_cursor_key_is(cursor, "name")) {
    node->name = read_string(profile, cursor);
  } else if (lap_cursor_key_is(cursor, "url")) {
    node->url = read_string(profile, cursor);
  } else if (lap_cursor_key_is(cursor, "category") || lap_cursor_key_is(cursor, "codeType")) {
    node->category = read_string(profile, cursor);
  } else if (counts_from_0 || lap_cursor_key_is(cursor, "line")) {
    if (lap_cursor_number(cursor, 0, &line) && line >= 0 && line < INT32_MAX)
      node->line = (uint32_t)line + (counts_from_0 && !profile->has_head);
  } else if (lap_cursor_key_is(cursor, "id")) {
    node->id = read_id(cursor);
  } else if (lap_cursor_key_is(cursor, "parent")) {
    node->parent_id = read_id(cursor);
    node->has_parent_id = true;
  } else {
    lap_cursor_value(cursor);
  }
}

// Reads a node and all that is nested in it. The way back up is by the nodes' parents, so a tree of
// any depth needs no stack.
static void read_tree(lap_profile *profile, lap_cursor *cursor, uint64_t id) {
  if (!lap_cursor_enter(cursor, '{') ||
      !LAP_BUILDER_KEEP(profile->builder, profile->nodes, (lap_profile_node){.id = id}))
    return;
  bool is_among_children = false;
  for (uint32_t current = profile->nodes.count; current && !profile->builder->failed;) {
    lap_profile_node *node = &profile->nodes.items[current - 1];
    if (is_among_children) {
      is_among_children = lap_cursor_next_item(cursor);
      if (!is_among_children) continue;
      if (lap_cursor_peek(cursor) != '{') {
        (void)LAP_BUILDER_KEEP(profile->builder, profile->links,
                               (lap_child_link){read_id(cursor), current - 1});
      } else if (lap_cursor_enter(cursor, '{') &&
                 LAP_BUILDER_KEEP(profile->builder, profile->nodes,
                                  (lap_profile_node){.parent_plus_1 = current})) {
        current = profile->nodes.count;
        is_among_children = false;
      }
    } else if (!lap_cursor_next_member(cursor)) {
      current = node->parent_plus_1;
      is_among_children = true;
    } else if (lap_cursor_key_is(cursor, "children")) {
      is_among_children = lap_cursor_enter(cursor, '[');
    } else if (lap_cursor_key_is(cursor, "callFrame")) {
      LAP_EACH_MEMBER (cursor) read_frame_member(profile, cursor, node);
    } else {
      read_frame_member(profile, cursor, node);
    }
  }
}

void lap_profile_add_listed(lap_profile *profile, lap_listed_sample sample) {
  (void)LAP_BUILDER_KEEP(profile->builder, profile->listed, sample);
}

static void read_listed_sample(lap_profile *profile, lap_cursor *cursor) {
  lap_listed_sample sample = {0};
  uint32_t process_id = 0, thread_id = 0;
  bool has_time = false;
  LAP_EACH_MEMBER (cursor) {
    if (lap_cursor_key_is(cursor, "ts"))
      has_time = lap_cursor_number(cursor, 3, &sample.time_ns);
    else if (lap_cursor_key_is(cursor, "sf"))
      sample.node_id = read_id(cursor);
    else if (lap_cursor_key_is(cursor, "pid"))
      process_id = read_string(profile, cursor);
    else if (lap_cursor_key_is(cursor, "tid"))
      thread_id = read_string(profile, cursor);
    else
      lap_cursor_value(cursor);
  }
  if (cursor->stop) return;
  sample.thread = lap_builder_thread(profile->builder, process_id, thread_id);
  if (has_time)
    lap_profile_add_listed(profile, sample);
  else
    lap_warn(&profile->builder->trace->warnings, "no_timestamp", 1,
             "An event with no usable \"ts\" was skipped.");
}

static void read_samples(lap_profile *profile, lap_cursor *cursor) {
  LAP_EACH_ITEM (cursor) {
    if (lap_cursor_peek(cursor) == '{') {
      read_listed_sample(profile, cursor);
      continue;
    }
    const uint64_t id = read_id(cursor);
    if (!cursor->stop) (void)LAP_BUILDER_KEEP(profile->builder, profile->sample_ids, id);
  }
}

static void read_times(lap_profile *profile, lap_cursor *cursor) {
  const bool are_absolute = lap_cursor_key_is(cursor, "timestamps");
  if (are_absolute != profile->times_are_absolute) profile->times_ns.count = 0;
  profile->times_are_absolute = are_absolute;
  LAP_EACH_ITEM (cursor) {
    int64_t time_ns = 0;
    profile->has_bad_time |= !lap_cursor_number(cursor, 3, &time_ns);
    if (!cursor->stop) (void)LAP_BUILDER_KEEP(profile->builder, profile->times_ns, time_ns);
  }
}

static void read_bound(lap_cursor *cursor, lap_profile_bound *bound) {
  const lap_str value = lap_cursor_value(cursor);
  bound->is_known = lap_scaled_number(value, 3, &bound->ns) == LAP_NUMBER_GOOD;
  if (lap_scaled_number(value, 9, &bound->ns_if_seconds) != LAP_NUMBER_GOOD)
    bound->ns_if_seconds = bound->ns;
}

bool lap_profile_read_member(lap_profile *profile, lap_cursor *cursor) {
  if (lap_cursor_key_is(cursor, "nodes")) {
    LAP_EACH_ITEM (cursor) read_tree(profile, cursor, 0);
  } else if (lap_cursor_key_is(cursor, "head")) {
    profile->has_head = true;
    read_tree(profile, cursor, 0);
  } else if (lap_cursor_key_is(cursor, "stackFrames")) {
    LAP_EACH_MEMBER (cursor)
      read_tree(profile, cursor, lap_hash_bytes(cursor->key.data, cursor->key.size));
  } else if (lap_cursor_key_is(cursor, "samples")) {
    read_samples(profile, cursor);
  } else if (lap_cursor_key_is(cursor, "timeDeltas") || lap_cursor_key_is(cursor, "timestamps")) {
    read_times(profile, cursor);
  } else if (lap_cursor_key_is(cursor, "startTime")) {
    read_bound(cursor, &profile->start);
  } else if (lap_cursor_key_is(cursor, "endTime")) {
    read_bound(cursor, &profile->end);
  } else {
    return false;
  }
  // A failed builder can leave the cursor inside a tree.
  if (profile->builder->failed) cursor->stop = LAP_STOP_ABORTED;
  return true;
}

void lap_profile_read_object(lap_profile *profile, lap_cursor *cursor) {
  for (unsigned depth = lap_cursor_enter(cursor, '{'); depth;) {
    if (!lap_cursor_next_member(cursor))
      depth--;
    else if (lap_cursor_key_is(cursor, "cpuProfile"))
      depth += lap_cursor_enter(cursor, '{');
    else if (!lap_profile_read_member(profile, cursor))
      lap_cursor_value(cursor);
  }
}
