// Adds spans to a tree on several threads, with the result that one thread would get.
//
// The rows are cut into pieces where no span is open. Pieces are walked side by side, in rounds.
// During a round the tree is only read: time on a path that it has goes to the worker's tallies,
// and a piece keeps its new paths to itself. After the round those are added in order, so the same
// paths get in before the tree is full.
#include "engine/store/zoom.h"
#include "viewer/answers/tree_rows.h"

enum { BATCH_ROWS = LAP_TREE_BATCH_ROWS, PIECES_PER_WORKER = 2, MOST_SHORT_PIECE_CHUNKS = 8 };

typedef struct {
  int64_t self_ns;
  uint64_t count;
} tally;

typedef struct {
  tally own;
  uint32_t site;
  uint32_t node; // in the tree, once it has been added
  bool is_pruned;
} new_path;

typedef struct {
  lap_row_place first, end;
  // A new path's id is its number plus the size of the tree when the round began.
  lap_path_index paths;
  LAP_ARRAY(new_path) new_paths;
  bool is_pruned, failed;
} piece;

typedef struct {
  tally own;
  int64_t total_ns;
  uint32_t open_count;
  uint32_t site_plus_1; // the highest that was seen, so that the order does not matter
  bool has_caller;
} function_tally;

typedef struct {
  int64_t end_ns;
  int64_t taken_before_ns;
  function_tally *function;
  uint32_t call;
} open_span;

// Where a span is in the tree.
typedef struct {
  uint64_t callee_bits; // 0 if the tree has no path under it
  uint32_t id;          // LAP_NO_PATH until it is known
  bool is_pruned;
} call;

// A span of the current batch. The calls of those come first, under the same numbers. The calls of
// the spans that were open before the batch follow, by depth.
typedef struct {
  uint32_t parent_call, site, function;
  uint16_t first_child, next_sibling; // plus 1
  int64_t taken_ns;                   // its self time, or -1 if it is not taken
} batch_span;

typedef struct {
  tally *nodes;
  function_tally *functions;
  LAP_ARRAY(open_span) open; // the first stands for the thread
  LAP_ARRAY(call) calls;
  batch_span spans[BATCH_ROWS + 1]; // the last is the parent of those with none in the batch
  lap_tree_batch batch;
} worker_state;

typedef struct {
  lap_tree_building *building;
  const lap_chunk *chunks;
  lap_tree_choice choice;
  uint32_t *site_functions;
  LAP_ARRAY(piece) pieces;
  piece *round;
  worker_state *workers;
} merging;

// One piece's walk.
typedef struct {
  const merging *work;
  piece *part;
  worker_state *worker;
  uint32_t room;    // for new paths below the top level, beyond which the tree is sure to be full
  int64_t taken_ns; // the self times so far
  int64_t async_id;
} walking;

static inline void add_tally(tally *to, tally more) {
  to->self_ns = lap_add_saturating(to->self_ns, more.self_ns);
  to->count += more.count;
}

// The id of a path that the tree lacks; `parent` if it is pruned.
static uint32_t find_new_path(const walking *walk, uint32_t parent, uint32_t site) {
  piece *part = walk->part;
  const uint32_t function = walk->work->site_functions[site],
                 first_id = walk->work->building->tree->nodes.count;
  const uint32_t number = lap_path_find(&part->paths, parent, function);
  if (number != LAP_NO_PATH) return first_id + number;
  if (parent && part->new_paths.count >= walk->room) return parent;
  part->failed = part->failed || !LAP_APPEND(part->new_paths, (new_path){.site = site}) ||
                 !lap_path_add(&part->paths, parent, function);
  return part->failed ? parent : first_id + part->new_paths.count - 1;
}

// A function's total is the time taken inside its outermost spans.
static inline void leave_span(const open_span *span, int64_t taken_ns) {
  function_tally *function = span->function;
  const int64_t inside_ns = --function->open_count ? 0 : taken_ns - span->taken_before_ns;
  function->total_ns = lap_add_saturating(function->total_ns, inside_ns);
}

// Turns the batch's rows into its spans, and adds up their functions. Returns their number.
static uint32_t nest_spans(walking *walk) {
  const merging *work = walk->work;
  worker_state *worker = walk->worker;
  const uint32_t site_count = work->building->trace->sites.count, row_count = worker->batch.count;
  int64_t(*fields)[BATCH_ROWS] = worker->batch.fields;
  open_span *const bottom = worker->open.items, *top = bottom + worker->open.count - 1;
  int64_t taken_ns = walk->taken_ns;
  uint32_t count = 0;
  worker->spans[BATCH_ROWS].first_child = 0;
  for (uint32_t i = 0; i < row_count; i++) {
    const int64_t start_ns = fields[LAP_FIELD_START][i], self_ns = fields[LAP_FIELD_SELF][i],
                  end_ns = (int64_t)((uint64_t)start_ns + (uint64_t)fields[LAP_FIELD_DURATION][i]);
    if ((uint64_t)fields[LAP_FIELD_SITE][i] >= site_count || self_ns < 0) continue;
    const uint32_t site = (uint32_t)fields[LAP_FIELD_SITE][i], key = work->site_functions[site];
    if (fields[LAP_FIELD_VALUE][i] != walk->async_id) { // only async spans of one id nest
      while (top > bottom) leave_span(top--, taken_ns);
      walk->async_id = fields[LAP_FIELD_VALUE][i];
    }
    const int64_t held_until_ns = lap_held_until_ns(start_ns, end_ns);
    while (top->end_ns < held_until_ns) leave_span(top--, taken_ns);

    const bool is_taken = !worker->batch.is_only_caller[i];
    batch_span *parent = &worker->spans[LAP_MIN(top->call, BATCH_ROWS)];
    worker->spans[count] =
        (batch_span){top->call, site, key, 0, parent->first_child, is_taken ? self_ns : -1};
    parent->first_child = (uint16_t)(count + 1);
    worker->calls.items[count] = (call){.id = LAP_NO_PATH};
    function_tally *function = &worker->functions[key];
    function->open_count++;
    function->site_plus_1 = LAP_MAX(function->site_plus_1, site + 1);
    *++top = (open_span){end_ns, taken_ns, function, count++};
    if (!is_taken) continue;
    function->has_caller |= top > bottom + 1;
    add_tally(&function->own, (tally){self_ns, 1});
    taken_ns = lap_add_saturating(taken_ns, self_ns);
  }
  worker->open.count = (uint32_t)(top - bottom) + 1;
  walk->taken_ns = taken_ns;
  return count;
}

// Finds the spans' paths that the tree has. It goes a level at a time, so that cache misses
// overlap.
static void find_known_paths(const lap_path_index *paths, worker_state *worker) {
  call *const calls = worker->calls.items;
  uint16_t found[BATCH_ROWS] = {BATCH_ROWS}, sought[BATCH_ROWS] = {0};
  uint64_t hashes[BATCH_ROWS] = {0};
  for (uint32_t found_count = 1; found_count;) {
    uint32_t count = 0, likely_count = 0;
    for (uint32_t i = 0; i < found_count; i++)
      for (uint32_t child = worker->spans[found[i]].first_child; child;) {
        const batch_span *span = &worker->spans[child - 1];
        const call *parent = &calls[span->parent_call];
        sought[count] = (uint16_t)(child - 1);
        hashes[count] = lap_path_hash(parent->id, span->function);
        count += (parent->callee_bits & lap_callee_bit(span->function)) != 0;
        child = span->next_sibling;
      }
    for (uint32_t i = 0; i < count; i++) lap_path_prefetch_slot(paths, hashes[i]);
    for (uint32_t i = 0; i < count; i++) {
      const uint32_t likely = lap_path_prefetch_key(paths, hashes[i]);
      if (likely == LAP_NO_PATH) continue;
      __builtin_prefetch(&worker->nodes[likely], 1);
      sought[likely_count++] = sought[i];
    }
    found_count = 0;
    for (uint32_t i = 0; i < likely_count; i++) {
      const batch_span *span = &worker->spans[sought[i]];
      const uint32_t id = lap_path_find(paths, calls[span->parent_call].id, span->function);
      if (id == LAP_NO_PATH) continue;
      calls[sought[i]] = (call){paths->keys.items[id].callee_bits, id, false};
      found[found_count++] = sought[i];
    }
  }
}

// Gives every other span a new path or its parent's, and adds the times to the paths.
static void add_times(const walking *walk, uint32_t count) {
  worker_state *worker = walk->worker;
  call *const calls = worker->calls.items;
  const uint32_t first_new_id = walk->work->building->tree->nodes.count;
  const bool has_room = walk->room;
  bool has_pruned = false;
  for (uint32_t i = 0; i < count; i++) {
    const batch_span *span = &worker->spans[i];
    const call parent = calls[span->parent_call];
    const uint32_t unknown = 0U - (calls[i].id == LAP_NO_PATH); // a branch could not learn it
    uint32_t id = calls[i].id & (parent.id | ~unknown);
    if (!id || (has_room && unknown && !parent.is_pruned))
      id = find_new_path(walk, parent.id, span->site);
    calls[i].id = id;
    has_pruned |= calls[i].is_pruned = id == parent.id;
    if (span->taken_ns >= 0)
      add_tally(id < first_new_id ? &worker->nodes[id]
                                  : &walk->part->new_paths.items[id - first_new_id].own,
                (tally){span->taken_ns, id != parent.id});
  }
  walk->part->is_pruned |= has_pruned;
}

static void add_batch(walking *walk) {
  worker_state *worker = walk->worker;
  walk->part->failed |= !LAP_RESERVE(worker->open, worker->open.count + BATCH_ROWS) ||
                        !LAP_RESERVE(worker->calls, worker->open.count + 2 * BATCH_ROWS);
  if (walk->part->failed) return;
  const uint32_t count = nest_spans(walk);
  find_known_paths(&walk->work->building->paths, worker);
  add_times(walk, count);
  for (uint32_t depth = worker->open.count - 1; worker->open.items[depth].call < BATCH_ROWS;
       depth--) {
    worker->calls.items[BATCH_ROWS + depth] = worker->calls.items[worker->open.items[depth].call];
    worker->open.items[depth].call = BATCH_ROWS + depth;
  }
}

static void walk_piece(void *context, uint32_t index, uint32_t worker_index) {
  const merging *work = context;
  const lap_tree_building *building = work->building;
  worker_state *worker = &work->workers[worker_index];
  piece *part = &work->round[index];
  const uint32_t room =
      building->most_nodes - LAP_MIN(building->tree->nodes.count, building->most_nodes);
  // A later piece cannot tell how many of its new paths an earlier one has too.
  walking walk = {work, part, worker, .room = index && room ? UINT32_MAX : room};
  worker->open.count = 0;
  part->failed = !LAP_APPEND(worker->open, (open_span){.end_ns = INT64_MAX, .call = BATCH_ROWS}) ||
                 !LAP_RESERVE(worker->calls, BATCH_ROWS + 1);
  if (part->failed) return;
  worker->calls.items[BATCH_ROWS] = (call){.callee_bits = building->paths.keys.items->callee_bits};
  lap_tree_rows rows = {&work->choice, part->first, .end = part->end};
  while (lap_tree_rows_read(&rows, &worker->batch)) add_batch(&walk);
  part->failed |= rows.failed;
  LAP_RELEASE(rows.waiting);
  while (worker->open.count > 1)
    leave_span(&worker->open.items[--worker->open.count], walk.taken_ns);
}

static void add_new_paths(lap_tree_building *building, piece *part, uint32_t first_id) {
  building->failed |= part->failed;
  building->tree->is_pruned |= part->is_pruned;
  for (uint32_t i = 0; !building->failed && i < part->new_paths.count; i++) {
    new_path *path = &part->new_paths.items[i];
    const uint32_t parent_id = part->paths.keys.items[i].parent;
    const new_path parent = parent_id < first_id ? (new_path){.node = parent_id}
                                                 : part->new_paths.items[parent_id - first_id];
    path->node =
        parent.is_pruned ? parent.node : lap_tree_child(building, parent.node, path->site, 0);
    path->is_pruned = path->node == parent.node;
    lap_tree_node *node = &building->tree->nodes.items[path->node];
    node->self_ns = lap_add_saturating(node->self_ns, path->own.self_ns);
    node->count += path->is_pruned ? 0 : path->own.count;
  }
  lap_path_index_free(&part->paths);
  LAP_RELEASE(part->new_paths);
}

// A long piece begins a round, since only the first has a limit on its new paths. A full tree
// gains few paths, so then one round takes all that is left.
static void run_rounds(merging *work) {
  lap_tree_building *building = work->building;
  const lap_workers *workers = building->source->workers;
  for (uint32_t first = 0, end; first < work->pieces.count && !building->failed; first = end) {
    const uint32_t first_id = building->tree->nodes.count;
    for (end = first + 1; end < work->pieces.count; end++) {
      const piece *next = &work->pieces.items[end];
      if (first_id < building->most_nodes &&
          (end - first == PIECES_PER_WORKER * lap_worker_count(workers) ||
           next->end.chunk - next->first.chunk > MOST_SHORT_PIECE_CHUNKS))
        break;
    }
    work->round = &work->pieces.items[first];
    lap_run_tasks(workers, walk_piece, work, end - first);
    for (uint32_t i = first; i < end; i++)
      add_new_paths(building, &work->pieces.items[i], first_id);
  }
}

// A piece begins with each track, and at the first row of each chunk that is in the track's top
// lane, since no span holds that row. Returns the number of rows.
static uint64_t cut_pieces(merging *work) {
  lap_tree_building *building = work->building;
  uint64_t row_count = 0;
  piece *open = NULL; // the last, while its track goes on
  for (uint32_t i = 0; i < building->source->selection->rows.chunk_count && !building->failed;
       i++) {
    const lap_chunk *chunk = &work->chunks[i];
    const lap_column *lanes = &chunk->columns[LAP_FIELD_LANE];
    if (open && chunk[-1].columns[LAP_FIELD_LANE].base != lanes->base) open = NULL;
    if (!lap_tree_takes_chunk(building, chunk)) continue;
    row_count += chunk->row_count;
    uint32_t row = 0;
    while (open && row < chunk->row_count && lap_packed_at(lanes, row) != lanes->base) row++;
    if (open) open->end = (lap_row_place){i, row};
    if (row == chunk->row_count) continue;
    open = LAP_PUSH(work->pieces);
    building->failed |= !open;
    if (open) *open = (piece){.first = {i, row}, .end = {i + 1, 0}};
  }
  return row_count;
}

static void add_tallies(lap_tree *tree, const worker_state *worker) {
  for (uint32_t id = 0; id < tree->nodes.count; id++) {
    const tally *own = &worker->nodes[id];
    if (!own->count && !own->self_ns) continue;
    tree->nodes.items[id].self_ns = lap_add_saturating(tree->nodes.items[id].self_ns, own->self_ns);
    tree->nodes.items[id].count += own->count;
  }
  for (uint32_t key = 0; key < tree->functions.count; key++) {
    const function_tally *more = &worker->functions[key];
    lap_tree_node *function = &tree->functions.items[key];
    if (!more->site_plus_1) continue;
    function->function = key;
    function->site = LAP_MAX(function->site, more->site_plus_1 - 1);
    function->self_ns = lap_add_saturating(function->self_ns, more->own.self_ns);
    function->total_ns = lap_add_saturating(function->total_ns, more->total_ns);
    function->count += more->own.count;
    function->first_child |= more->has_caller;
  }
}

void lap_tree_add_spans(lap_tree_building *building) {
  const lap_tree_source *source = building->source;
  const uint32_t worker_count = lap_worker_count(source->workers),
                 site_count = building->trace->sites.count,
                 key_count = source->functions->key_count;
  merging work = {.building = building,
                  .chunks = source->selection->rows.chunks,
                  .site_functions = calloc((size_t)site_count + 1, sizeof(uint32_t)),
                  .workers = calloc(worker_count, sizeof(worker_state))};
  const uint64_t row_count = cut_pieces(&work);
  const size_t node_room =
      (size_t)LAP_MIN(row_count, (uint64_t)building->most_nodes + key_count) + 1;
  building->failed |=
      !lap_tree_choice_init(&work.choice, building) || !work.site_functions || !work.workers;
  for (uint32_t site = 0; work.site_functions && site < site_count; site++)
    work.site_functions[site] = lap_function_of(source->functions, site, 0);
  for (uint32_t i = 0; work.workers && i < worker_count; i++) {
    work.workers[i].nodes = calloc(node_room, sizeof(tally));
    work.workers[i].functions = calloc((size_t)key_count + 1, sizeof(function_tally));
    building->failed |= !work.workers[i].nodes || !work.workers[i].functions;
  }
  run_rounds(&work);
  for (uint32_t i = 0; work.workers && i < worker_count; i++) {
    if (!building->failed) add_tallies(building->tree, &work.workers[i]);
    free(work.workers[i].nodes);
    free(work.workers[i].functions);
    free(work.workers[i].open.items);
    free(work.workers[i].calls.items);
  }
  free(work.workers);
  lap_tree_choice_free(&work.choice);
  free(work.site_functions);
  free(work.pieces.items);
}
