// Count, sum, self time, least and most by key, in one pass.
//
// A workgroup adds up by slot, which is a key or a code that is mapped to one at the end. With few
// slots each has a cell for every thread of a warp, so that no two collide. With many, each
// workgroup takes a slice of them, and a thread keeps its commonest in registers. With too many
// (IS_DIRECT), rows go straight to the totals.
//
// A long row is one of 2^32 ns or more. Those go straight to the totals too. Their least and most
// take two passes: the high words, and then the low words of the rows that have those.

// Words of a key's record. A least value is kept inverted, so that zero means none.
const SHORT_ROWS = 0u;
const LONG_ROWS = 2u;
const SUM = 4u;
const SELF_SUM = 7u;
const SHORT_LEAST = 10u;
const SHORT_MOST = 11u;
const LONG_LEAST = 12u;
const LONG_MOST = 14u;

// Where planes start. One that the kernel does without is at 0.
const SUMS = CELLS;
const CARRIES = CELLS * 2u; // 16 bits for each of the two sums
const LEASTS = CELLS * 3u * u32(HAS_ENDS);
const MOSTS = CELLS * 4u * u32(HAS_ENDS);
const SELF_SUMS = CELLS * (PLANES - 1u) * u32(HAS_SELF);

struct Part {
  count: u32,
  sum: Wide,
  self_sum: Wide,
  least: u32,
  most: u32,
}
const NO_PART = Part(0u, ZERO, ZERO, NONE, 0u);

// Slots count from the start of the workgroup's slice.
var<private> first_slot: u32;
var<private> own_slots: u32;
var<private> held_slot: u32;
var<private> held: Part;

fn mapped(code: u32) -> u32 {
  return tables[given.table + min(code, given.table_count)]; // the last entry is NONE
}

fn slot_of(code: u32) -> u32 {
  if ((given.mode & GROUPS_MAP_ROWS) != 0u) { return mapped(code) - first_slot; }
  return code - first_slot;
}

fn key_of(slot: u32) -> u32 {
  if ((given.mode & GROUPS_MAP_SLOTS) != 0u) { return mapped(first_slot + slot); }
  return first_slot + slot;
}

fn add_sums(slot: u32, sum: Wide, self_sum: Wide) {
  let key = key_of(slot);
  if (key >= given.count) { return; }
  add_sum(record_of(key) + SUM, sum);
  if (HAS_SELF) { add_sum(record_of(key) + SELF_SUM, self_sum); }
}

fn add_to_totals(slot: u32, part: Part) {
  let key = key_of(slot);
  if (key >= given.count) { return; }
  let record = record_of(key);
  if (HAS_ENDS) {
    atomicMax(&totals[record + SHORT_LEAST], ~part.least);
    atomicMax(&totals[record + SHORT_MOST], part.most);
  }
  add_wide(record + SHORT_ROWS, wide(part.count));
  add_sums(slot, part.sum, part.self_sum);
}

// Whoever takes a half of the word to 2^15 moves that much to the totals.
fn add_carries(slot: u32, cell: u32, added: u32) {
  let before = atomicAdd(&cells[CARRIES + cell], added);
  let full = (before + added) & ~before & 0x80008000u;
  if (full == 0u) { return; }
  atomicSub(&cells[CARRIES + cell], full);
  add_sums(slot, Wide(0u, full & 0xFFFFu), Wide(0u, full >> 16u));
}

// The part's sums fit in 32 bits.
fn add_part(slot: u32, part: Part) {
  if (IS_DIRECT) {
    add_to_totals(slot, part);
    return;
  }
  let cell = own_cell(slot);
  var added = u32(atomicAdd(&cells[SUMS + cell], part.sum.x) > ~part.sum.x);
  if (HAS_SELF) { added |= u32(atomicAdd(&cells[SELF_SUMS + cell], part.self_sum.x) > ~part.self_sum.x) << 16u; }
  atomicAdd(&cells[cell], part.count);
  if (HAS_ENDS) {
    atomicMin(&cells[LEASTS + cell], part.least);
    atomicMax(&cells[MOSTS + cell], part.most);
  }
  if (added != 0u) { add_carries(slot, cell, added); }
}

fn merged(a: Part, b: Part) -> Part {
  return Part(a.count + b.count, plus(a.sum, b.sum), plus(a.self_sum, b.self_sum), min(a.least, b.least), max(a.most, b.most));
}

fn release_held() {
  if (held.count == 0u) { return; }
  if ((held.sum.y | held.self_sum.y) != 0u) { add_sums(held_slot, Wide(0u, held.sum.y), Wide(0u, held.self_sum.y)); }
  add_part(held_slot, Part(held.count, wide(held.sum.x), wide(held.self_sum.x), held.least, held.most));
  held = NO_PART;
}

// A slot that comes twice in a quad is likely to be a common one.
fn hold_commonest(slots: vec4u) {
  let slot = select(slots.w, slots.x, slots.x == slots.y || slots.x == slots.z);
  let count = dot(vec4u(slots == vec4u(slot)), vec4u(1u));
  if (count < 2u || slot >= own_slots || slot == held_slot) { return; }
  release_held();
  held_slot = slot;
}

fn add_short_row(slot: u32, duration: u32, self_time: u32) {
  if (slot >= own_slots) { return; }
  let part = Part(1u, wide(duration), wide(self_time), duration, duration);
  if (HOLDS_SLOT && slot == held_slot) {
    held = merged(held, part);
  } else {
    add_part(slot, part);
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
  bad_rows += u32(row.is_bad);
  if (row.is_bad || row.slot >= own_slots) { return; }
  if (row.duration.y == 0u) {
    add_short_row(row.slot, row.duration.x, row.self_time.x);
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

fn clear_cells(thread: u32) {
  for (var cell = thread; cell < own_slots << given.copies_log2; cell += THREADS) {
    atomicStore(&cells[cell], 0u);
    atomicStore(&cells[SUMS + cell], 0u);
    atomicStore(&cells[CARRIES + cell], 0u);
    if (HAS_ENDS) {
      atomicStore(&cells[LEASTS + cell], NONE);
      atomicStore(&cells[MOSTS + cell], 0u);
    }
    if (HAS_SELF) { atomicStore(&cells[SELF_SUMS + cell], 0u); }
  }
}

fn empty_cells(thread: u32) {
  let copies = 1u << given.copies_log2;
  for (var slot = thread; slot < own_slots; slot += THREADS) {
    var part = NO_PART;
    for (var copy = 0u; copy < copies; copy++) {
      let cell = slot * copies + ((slot + copy) & (copies - 1u)); // each thread in another bank
      let high = atomicLoad(&cells[CARRIES + cell]);
      var more = Part(atomicLoad(&cells[cell]), Wide(atomicLoad(&cells[SUMS + cell]), high & 0xFFFFu), ZERO, NONE, 0u);
      if (HAS_SELF) { more.self_sum = Wide(atomicLoad(&cells[SELF_SUMS + cell]), high >> 16u); }
      if (HAS_ENDS) {
        more.least = atomicLoad(&cells[LEASTS + cell]);
        more.most = atomicLoad(&cells[MOSTS + cell]);
      }
      part = merged(part, more);
    }
    if (part.count != 0u) { add_to_totals(slot, part); }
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
    let duration_piece = piece_of(DURATIONS, tile);
    let self_piece = piece_of(TIMES, tile);
    let code_piece = piece_of(CODES, tile);
    let rows = rows_selected(tile);
    if (rows == 0u) { continue; }
    selected_rows += countOneBits(rows);
    if (has_small_quads(duration_piece, 4u) && has_small_quads(code_piece, CODE_WORDS) && (!HAS_SELF || has_small_quads(self_piece, 4u))) {
      add_quads(rows, duration_piece, self_piece, code_piece);
      continue;
    }
    for (var left = rows; left != 0u; left &= left - 1u) {
      add_any_row(row_at(firstTrailingBit(left), duration_piece, self_piece, code_piece));
    }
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
