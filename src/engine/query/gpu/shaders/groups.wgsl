// Count, sum, self time, least and most by key, in one pass over the rows. They are added up in
// the cells of group_cells.wgsl. With too many slots for that, they are first sorted
// (IS_SORTING, in group_sorting.wgsl), or else go straight to the totals (IS_DIRECT).
//
// A long row is one of 2^32 ns or more. Those go straight to the totals too. Their least and most
// take two passes: the high words, and then the low words of the rows that have those.

fn add_short_row(slot: u32, duration: u32, self_time: u32) {
  if (slot >= own_slots) { return; }
  if (IS_SORTING) {
    sort_row(slot, duration, self_time);
  } else {
    add_to_slot(slot, duration, self_time);
  }
}

fn slots_of(code_quad: vec4u) -> vec4u {
  if ((given.mode & GROUPS_MAP_ROWS) == 0u) { return code_quad - first_slot; }
  return vec4u(mapped(code_quad.x), mapped(code_quad.y), mapped(code_quad.z), mapped(code_quad.w)) - first_slot;
}

fn add_quads(rows: u32, duration_piece: Piece, self_piece: Piece, code_piece: Piece) {
  var next_durations = duration_quad(duration_piece, 0u);
  var next_codes = packed_codes(code_piece, 0u);
  var next_selves = vec4u(0u);
  if (HAS_SELF) { next_selves = time_quad(self_piece, 0u); }
  var quad = 0u;
  for (var left = rows; left != 0u; left >>= 4u) {
    let lengths = next_durations;
    let selves = next_selves;
    var slots = slots_of(unpacked(code_piece, next_codes));
    quad++;
    if (left > 15u) {
      next_durations = duration_quad(duration_piece, quad);
      next_codes = packed_codes(code_piece, quad);
      if (HAS_SELF) { next_selves = time_quad(self_piece, quad); }
    }
    slots = select(slots, vec4u(NONE), (vec4u(left) & vec4u(1u, 2u, 4u, 8u)) == vec4u(0u));
    if (HOLDS_SLOT && quad == 1u) { hold_commonest(slots); }
    add_short_row(slots.x, lengths.x, selves.x);
    add_short_row(slots.y, lengths.y, selves.y);
    add_short_row(slots.z, lengths.z, selves.z);
    add_short_row(slots.w, lengths.w, selves.w);
  }
}

struct Row {
  slot: u32,
  duration: Wide,
  self_time: Wide,
  is_bad: bool,
}

fn row_at(bit: u32, duration_piece: Piece, self_piece: Piece, code_piece: Piece) -> Row {
  let duration = value_at(DURATIONS, duration_piece, bit);
  var self_time = ZERO;
  if (HAS_SELF) { self_time = value_at(TIMES, self_piece, bit); }
  let code = value_at(CODES, code_piece, bit);
  return Row(slot_of(select(NONE, code.x, code.y == 0u)), duration, self_time, is_negative(duration | self_time));
}

fn add_any_row(row: Row) {
  if (!row.is_bad && row.duration.y == 0u) { add_short_row(row.slot, row.duration.x, row.self_time.x); }
  if (is_counting) { return; }
  bad_rows += u32(row.is_bad);
  if (row.is_bad || row.slot >= own_slots) { return; }
  if (row.duration.y == 0u) {
    if (row.self_time.y != 0u) { add_sums(row.slot, ZERO, Wide(0u, row.self_time.y)); }
    return;
  }
  let key = key_of(row.slot);
  if (key >= given.count) { return; }
  add_wide(record_of(key) + LONG_ROWS, wide(1u));
  atomicMax(&totals[record_of(key) + LONG_LEAST + 1u], ~row.duration.y);
  atomicMax(&totals[record_of(key) + LONG_MOST + 1u], row.duration.y);
  add_sums(row.slot, row.duration, row.self_time);
}

fn add_tile(tile: u32) {
  let duration_piece = piece_of(DURATIONS, tile);
  let self_piece = piece_of(TIMES, tile);
  let code_piece = piece_of(CODES, tile);
  let rows = rows_selected(tile);
  if (rows == 0u) { return; }
  if (!is_counting) { selected_rows += countOneBits(rows); }
  if (has_small_quads(duration_piece, 4u) && has_small_quads(code_piece, CODE_WORDS) && (!HAS_SELF || has_small_quads(self_piece, 4u))) {
    add_quads(rows, duration_piece, self_piece, code_piece);
    return;
  }
  for (var left = rows; left != 0u; left &= left - 1u) {
    add_any_row(row_at(firstTrailingBit(left), duration_piece, self_piece, code_piece));
  }
}

// Neighbouring workgroups take the slices of the same tiles, so most reads come from the cache.
@compute @workgroup_size(THREADS)
fn add_up(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) workgroups: vec3u,
) {
  first_slot = workgroup.x % given.slice_count * given.slice_slots;
  own_slots = min(given.slice_slots, given.slot_count - first_slot);
  held = NO_PART;
  if (!IS_DIRECT) { clear_cells(thread); }
  workgroupBarrier();
  let team_count = workgroups.x / given.slice_count * TEAMS;
  for (var tile = join_team(thread, workgroup.x / given.slice_count); tile < given.end_tile; tile += team_count) {
    add_tile(tile);
  }
  if (HOLDS_SLOT) { release_held(); }
  workgroupBarrier();
  if (!IS_DIRECT) { empty_cells(thread); }
  if (workgroup.x % given.slice_count == 0u) { report_rows(thread); }
}

@compute @workgroup_size(THREADS)
fn refine_long_rows(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) workgroups: vec3u,
) {
  for (var tile = join_team(thread, workgroup.x); tile < given.end_tile; tile += workgroups.x * TEAMS) {
    let duration_piece = piece_of(DURATIONS, tile);
    if ((duration_piece.y & PIECE_SMALL) != 0u) { continue; }
    for (var left = rows_selected(tile); left != 0u; left &= left - 1u) {
      let bit = firstTrailingBit(left);
      if (value_at(DURATIONS, duration_piece, bit).y == 0u) { continue; }
      let row = row_at(bit, duration_piece, piece_of(TIMES, tile), piece_of(CODES, tile));
      let key = key_of(row.slot);
      if (row.is_bad || key >= given.count) { continue; }
      let least = record_of(key) + LONG_LEAST;
      let most = record_of(key) + LONG_MOST;
      if (atomicLoad(&totals[least + 1u]) == ~row.duration.y) { atomicMax(&totals[least], ~row.duration.x); }
      if (atomicLoad(&totals[most + 1u]) == row.duration.y) { atomicMax(&totals[most], row.duration.x); }
    }
  }
}

// Rewrites each record as the members of lap_group.
@compute @workgroup_size(THREADS)
fn settle(@builtin(local_invocation_index) thread: u32, @builtin(global_invocation_id) id: vec3u) {
  let record = record_of(id.x);
  var count = ZERO;
  if (id.x < given.count) { count = plus(load_wide(record + SHORT_ROWS), load_wide(record + LONG_ROWS)); }
  if (!is_zero(count)) {
    let short_ends = load_wide(record + SHORT_LEAST);
    let least = select(wide(~short_ends.x), ~load_wide(record + LONG_LEAST), is_zero(load_wide(record + SHORT_ROWS)));
    let most = select(load_wide(record + LONG_MOST), wide(short_ends.y), is_zero(load_wide(record + LONG_ROWS)));
    let sum = load_sum(record + SUM);
    let self_sum = load_sum(record + SELF_SUM);
    flag_overflow(sum);
    flag_overflow(self_sum);
    store_wide(record, count);
    store_wide(record + 2u, sum);
    store_wide(record + 4u, self_sum);
    store_wide(record + 6u, least);
    store_wide(record + 8u, most);
    store_wide(record + 10u, select(quotient(plus(sum, halved(count)), count), MOST, all(sum == MOST)));
  }
  add_together(thread, RESULT_ROWS, count);
}
