#include "probe/recorder/pass_names.h"

#include "probe/recorder/labels.h"
#include "probe/recorder/wgsl.h"

enum {
  MOST_RENDER_PIPELINES = 4, // in a former name; a scene pass can use hundreds
  MOST_NAMESAKES = 64,
  MOST_ORDINAL = 999,
  MOST_KNOWN = 1 << 14 // past this the names are not stable ones, and the tables start afresh
};

static void forget_all(lap_pass_names *known) {
  lap_index_free(&known->places);
  lap_index_free(&known->target_places);
  known->places = known->target_places = (lap_index){0};
  known->numbers.count = known->targets.count = 0;
}

void lap_pass_names_free(lap_pass_names *known) {
  forget_all(known);
  LAP_RELEASE(known->numbers);
  LAP_RELEASE(known->targets);
}

static const lap_name_notes *study(lap_names *names, lap_string_id label) {
  lap_name_notes *notes = lap_names_notes(names, label);
  if (notes->has_meaning) return notes;
  const lap_str meaning = lap_label_meaning(lap_strings_get(&names->strings, label));
  notes->has_meaning = true;
  notes->meaning = lap_names_intern(names, meaning);
  notes->is_layer = lap_label_is_layer(meaning);
  notes->worth = (uint8_t)lap_shader_name_worth(meaning);
  return notes;
}

lap_string_id lap_name_meaning(lap_names *names, lap_string_id label) {
  return study(names, label)->meaning;
}

// ---- Telling things of one name apart ----

static uint64_t key_of(const lap_names *names, lap_string_id name, uint32_t detail) {
  const uint32_t hash = lap_names_hash(names, name);
  return (uint64_t)hash << 32 | (hash + detail * 0x9E3779B1U);
}

// Returns NULL if memory runs out.
static uint32_t *number_at(lap_pass_names *known, uint64_t key) {
  uint32_t place = known->numbers.count;
  if (!lap_index_find(&known->places, key, &place) &&
      !(LAP_APPEND(known->numbers, 0) && lap_index_add(&known->places, key, place)))
    return NULL;
  return &known->numbers.items[place];
}

static lap_string_id with_ordinal(lap_names *names, lap_string_id name, uint32_t ordinal) {
  if (ordinal < 2) return name;
  char text[sizeof "(999)"], *end = text + sizeof text, *at = end;
  for (*--at = ')'; ordinal; ordinal /= 10) *--at = (char)('0' + ordinal % 10);
  *--at = '(';
  return lap_names_join(names, name, LAP_JOIN_WORDS,
                        lap_names_intern(names, (lap_str){at, (size_t)(end - at)}));
}

// The first thing keeps the name. Those with another `identity` become "name (2)" and so on.
static lap_string_id distinct_name(lap_pass_names *known, lap_names *names, lap_string_id name,
                                   uint32_t identity) {
  if (known->numbers.count + known->targets.count > MOST_KNOWN) forget_all(known);
  if (!LAP_RESERVE(known->numbers, known->numbers.count + 2)) return name;
  uint32_t *ordinal = number_at(known, key_of(names, name, identity << 1 | 1));
  if (ordinal && !*ordinal) {
    uint32_t *count = number_at(known, key_of(names, name, 0));
    if (count) *ordinal = *count += *count < MOST_NAMESAKES;
  }
  const lap_string_id distinct = with_ordinal(names, name, ordinal ? *ordinal : 0);
  if (distinct != name) lap_names_notes(names, distinct)->namesake = name;
  return distinct;
}

// The first kind of call in a frame keeps the name, the second becomes "name (2)", and so on. With
// a `kind` of 0, each call is of a new kind. Each `path` of debug groups has turns of its own.
static lap_string_id name_by_turn(lap_pass_names *known, lap_names *names, lap_string_id name,
                                  lap_string_id path, uint32_t kind, uint32_t frame) {
  enum { TURN_BITS = 10, TURN_KEY = 2 };
  if (known->numbers.count > MOST_KNOWN) forget_all(known);
  if (!LAP_RESERVE(known->numbers, known->numbers.count + 2)) return name;
  const uint64_t place = path ? (uint64_t)lap_names_hash(names, path) << 32 : 0;
  uint32_t *turn = number_at(known, key_of(names, name, TURN_KEY) + place);
  uint32_t *own = kind ? number_at(known, key_of(names, name, kind << 2 | 4) + place) : turn;
  if (!turn || !own) return name;
  const uint32_t first = frame << TURN_BITS;
  if (*turn - first > MOST_ORDINAL) *turn = first;
  if (!kind || *own - first - 1 >= MOST_ORDINAL) *own = *turn += *turn - first < MOST_ORDINAL;
  return with_ordinal(names, name, *own - first);
}

// ---- Pipelines ----

static lap_string_id name_by_entry_points(lap_names *names, const lap_string_id entry_points[2]) {
  if (entry_points[0] == entry_points[1])
    return entry_points[0] ? entry_points[0] : LAP_WORD_UNNAMED;
  return lap_names_join(names, entry_points[0], LAP_JOIN_PAIR, entry_points[1]);
}

lap_string_id lap_name_pipeline(lap_pass_names *known, lap_names *names,
                                const lap_pipeline_facts *facts) {
  const lap_string_id entry_points = name_by_entry_points(names, facts->entry_points);
  lap_string_id shown = study(names, facts->label)->meaning;
  // One module can hold many kernels, so a telling entry point comes before its label.
  if (!shown && study(names, entry_points)->worth != LAP_LABEL_EMPTY) shown = entry_points;
  if (!shown && study(names, facts->shader_label)->worth != LAP_LABEL_EMPTY)
    shown = study(names, facts->shader_label)->meaning;
  if (!shown) {
    const lap_str output = lap_label_meaning(lap_wgsl_first_output(facts->compute_code));
    shown = lap_names_join(names, entry_points, LAP_JOIN_ARROW, lap_names_intern(names, output));
  }
  if (facts->is_title) return shown;
  const uint32_t identity = facts->code_hash + lap_names_hash(names, entry_points);
  return lap_names_pair(names, distinct_name(known, names, shown, identity),
                        facts->label ? facts->label : entry_points);
}

// ---- Passes ----

void lap_pass_clues_begin(lap_pass_clues *clues, lap_names *names, lap_command_kind kind,
                          lap_string_id label) {
  clues->kind = kind;
  clues->label = label;
  clues->given_label = label ? study(names, label)->meaning : 0;
  clues->target = clues->last_pipeline = clues->shown.count = clues->former.count = 0;
  clues->shown.has_more = clues->former.has_more = false;
}

void lap_pass_clues_target(lap_pass_clues *clues, lap_names *names, lap_string_id label,
                           lap_string_id shape, unsigned facts) {
  const bool is_canvas = facts & LAP_TARGET_IS_CANVAS;
  clues->target = is_canvas ? 0 : study(names, label)->meaning;
  clues->target_is_labelled = clues->target != 0;
  clues->target_facts = facts;
  if (!clues->target)
    clues->target = lap_names_join(names, LAP_WORD_RENDER_TO, LAP_JOIN_WORDS,
                                   is_canvas ? LAP_WORD_CANVAS
                                   : shape   ? shape
                                             : LAP_WORD_TEXTURE);
  if (!clues->target_is_labelled && !is_canvas && (facts & LAP_TARGET_HAS_DEPTH))
    clues->target = lap_names_join(names, clues->target, LAP_JOIN_WORDS, LAP_WORD_WITH_DEPTH);
}

// A render pass keeps the pipelines of least hash, so that its list does not follow the draw order.
static void add_to_list(const lap_names *names, lap_pipeline_list *list, lap_command_kind kind,
                        lap_string_id name) {
  for (uint32_t i = 0; i < list->count; i++)
    if (list->items[i] == name) return;
  if (list->count <
      (kind == LAP_COMMAND_RENDER ? MOST_RENDER_PIPELINES : LAP_MOST_PASS_PIPELINES)) {
    list->items[list->count++] = name;
    return;
  }
  list->has_more = true;
  if (kind != LAP_COMMAND_RENDER) return;
  lap_string_id *greatest = list->items;
  for (uint32_t i = 1; i < list->count; i++)
    if (lap_names_hash(names, list->items[i]) > lap_names_hash(names, *greatest))
      greatest = &list->items[i];
  if (lap_names_hash(names, name) < lap_names_hash(names, *greatest)) *greatest = name;
}

void lap_pass_clues_pipeline(lap_pass_clues *clues, lap_names *names, lap_string_id pipeline) {
  if (clues->given_label || !pipeline || pipeline == clues->last_pipeline) return;
  clues->last_pipeline = pipeline;
  add_to_list(names, &clues->shown, clues->kind, lap_names_shown(names, pipeline));
  if (!clues->label)
    add_to_list(names, &clues->former, clues->kind, lap_names_former(names, pipeline));
}

void lap_pass_clues_keep_names(const lap_pass_clues *clues, lap_names *names) {
  const lap_string_id ids[] = {clues->label, clues->given_label, clues->target,
                               clues->last_pipeline};
  for (size_t i = 0; i < LAP_COUNT_OF(ids); i++) lap_names_keep(names, ids[i]);
  for (uint32_t i = 0; i < clues->shown.count; i++) lap_names_keep(names, clues->shown.items[i]);
  for (uint32_t i = 0; i < clues->former.count; i++) lap_names_keep(names, clues->former.items[i]);
}

static void sort_by_text(const lap_names *names, lap_string_id *ids, uint32_t count) {
  for (uint32_t sorted = 1; sorted < count; sorted++) {
    const lap_string_id id = ids[sorted];
    uint32_t at = sorted;
    for (; at > 0 && lap_str_compare(lap_strings_get(&names->strings, ids[at - 1]),
                                     lap_strings_get(&names->strings, id)) > 0;
         at--)
      ids[at] = ids[at - 1];
    ids[at] = id;
  }
}

static lap_string_id name_by_list(lap_names *names, lap_pipeline_list *list,
                                  lap_command_kind kind) {
  if (list->count == 0)
    return kind == LAP_COMMAND_RENDER ? LAP_WORD_RENDER_PASS : LAP_WORD_COMPUTE_PASS;
  if (kind == LAP_COMMAND_RENDER) sort_by_text(names, list->items, list->count);
  lap_string_id name = list->items[0];
  for (uint32_t i = 1; i < list->count; i++)
    name = lap_names_join(names, name, LAP_JOIN_LIST, list->items[i]);
  return list->has_more ? lap_names_join(names, name, LAP_JOIN_LIST, LAP_WORD_MORE) : name;
}

// Whether passes into this target draw whatever is in view. Such a pass must keep its name in a
// frame in which only one material is visible.
static bool pipelines_vary(lap_pass_names *known, const lap_names *names,
                           const lap_pass_clues *clues, uint32_t frame) {
  const bool has_several = clues->shown.count > 1;
  const uint64_t key = key_of(names, clues->target, clues->target_facts);
  uint32_t place = known->targets.count;
  if (!lap_index_find(&known->target_places, key, &place) &&
      !(LAP_APPEND(known->targets, (lap_target_history){0}) &&
        lap_index_add(&known->target_places, key, place)))
    return has_several;
  lap_target_history *history = &known->targets.items[place];
  const uint32_t pipeline = clues->shown.count ? lap_names_hash(names, clues->shown.items[0]) : 0;
  const bool was_alone = history->count == 1 && history->frame != frame;
  // Effects take turns on their targets too, but need no depth.
  const bool has_changed = was_alone && pipeline && history->pipeline &&
                           pipeline != history->pipeline &&
                           (clues->target_facts & LAP_TARGET_HAS_DEPTH);
  const bool is_first = history->frame != frame || !history->count;
  *history = (lap_target_history){history->varies || has_several || has_changed, frame,
                                  is_first ? 1 : history->count + 1, pipeline};
  return history->varies;
}

static lap_string_id name_render_pass(lap_pass_names *known, lap_names *names,
                                      const lap_pass_clues *clues, uint32_t frame) {
  uint32_t identity = clues->target_facts;
  if (!pipelines_vary(known, names, clues, frame) && clues->shown.count) {
    const lap_string_id pipeline = clues->shown.items[0];
    const lap_label_worth worth = study(names, pipeline)->worth;
    const bool has_depth = clues->target_facts & LAP_TARGET_HAS_DEPTH;
    // An engine's material with a depth buffer is in a scene, where others will come into view.
    const lap_string_id label = lap_names_former(names, clues->last_pipeline);
    const bool is_in_scene = has_depth && !(clues->target_facts & LAP_TARGET_IS_CANVAS) &&
                             study(names, label)->meaning != label;
    if ((worth == LAP_LABEL_GIVEN && !is_in_scene) ||
        (worth == LAP_LABEL_GENERIC && !clues->target_is_labelled && !has_depth))
      return pipeline;
    if (!has_depth) identity += lap_names_hash(names, pipeline);
  }
  return distinct_name(known, names, clues->target, identity);
}

lap_string_id lap_name_pass(lap_pass_names *known, lap_names *names, lap_pass_clues *clues,
                            uint32_t frame) {
  const lap_string_id shown = clues->given_label ? clues->given_label
                              : clues->target    ? name_render_pass(known, names, clues, frame)
                                                 : name_by_list(names, &clues->shown, clues->kind);
  return lap_names_pair(
      names, shown, clues->label ? clues->label : name_by_list(names, &clues->former, clues->kind));
}

lap_string_id lap_name_in_groups(lap_names *names, lap_string_id path, lap_string_id pair) {
  if (!path) return pair;
  return lap_names_pair(names,
                        lap_names_join(names, lap_names_shown(names, path), LAP_JOIN_PATH,
                                       lap_names_shown(names, pair)),
                        lap_names_join(names, lap_names_former(names, path), LAP_JOIN_PATH,
                                       lap_names_former(names, pair)));
}

lap_string_id lap_name_group(lap_names *names, lap_string_id path, lap_string_id label) {
  return lap_names_pair(names,
                        lap_names_join(names, lap_names_shown(names, path), LAP_JOIN_PATH,
                                       study(names, label)->meaning),
                        lap_names_join(names, lap_names_former(names, path), LAP_JOIN_PATH, label));
}

// The name of a pipeline without the number that tells it from its namesakes, if it says anything
// without that number.
static lap_string_id base_of(lap_names *names, lap_string_id pipeline) {
  const lap_string_id shown = lap_names_shown(names, pipeline);
  const lap_string_id base = lap_names_notes(names, shown)->namesake;
  return base && study(names, base)->worth != LAP_LABEL_EMPTY ? base : shown;
}

lap_string_id lap_name_dispatch(lap_pass_names *known, lap_names *names,
                                const lap_pass_clues *clues, lap_string_id path,
                                lap_string_id pipeline, uint32_t kind, uint32_t frame) {
  if (!pipeline) pipeline = LAP_WORD_UNNAMED;
  const lap_string_id former = lap_names_former(names, pipeline);
  const lap_string_id base = base_of(names, pipeline);
  const bool is_layer = study(names, base)->is_layer;
  if (is_layer || kind)
    pipeline = lap_names_pair(
        names, name_by_turn(known, names, base, path, is_layer ? 0 : kind, frame), former);
  // Such a name says little without the label of its pass.
  if (clues->label && (former == LAP_WORD_MAIN || former == LAP_WORD_UNNAMED))
    pipeline = lap_names_pair(
        names,
        lap_names_join(names, clues->given_label, LAP_JOIN_PATH, lap_names_shown(names, pipeline)),
        lap_names_join(names, clues->label, LAP_JOIN_PATH, former));
  return lap_name_in_groups(names, path, pipeline);
}
