// Where the totals of groups are kept: in a record for each key, and on the way there in cells of
// workgroup memory.
//
// A workgroup adds up by slot, which is a key or a code that is mapped to one at the end. With few
// slots each has a cell for every thread of a warp, so that no two collide. With many, each
// workgroup takes a slice of them, and a thread keeps its commonest in registers.
//
// With HAS_BOUNDS, more slots fit. A cell then has no carries and no least or most, but one word of
// bounds. The few rows that lie outside those go to the record.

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
const HAS_END_CELLS = HAS_ENDS && !HAS_BOUNDS;
const SUMS = CELLS;
const CARRIES = CELLS * 2u; // 16 bits for each of the two sums
const BOUNDS = CARRIES;
const LEASTS = CELLS * 3u * u32(HAS_END_CELLS);
const MOSTS = CELLS * 4u * u32(HAS_END_CELLS);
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
  if (HAS_END_CELLS) {
    atomicMax(&totals[record + SHORT_LEAST], ~part.least);
    atomicMax(&totals[record + SHORT_MOST], part.most);
  }
  add_wide(record + SHORT_ROWS, wide(part.count));
  add_sums(slot, part.sum, part.self_sum);
}

// Whoever takes a half of the word to 2^15 moves that much to the totals.
fn add_carries(slot: u32, cell: u32, added: u32) {
  if (HAS_BOUNDS) {
    add_sums(slot, Wide(0u, added & 1u), Wide(0u, added >> 16u));
    return;
  }
  let before = atomicAdd(&cells[CARRIES + cell], added);
  let full = (before + added) & ~before & 0x80008000u;
  if (full == 0u) { return; }
  atomicSub(&cells[CARRIES + cell], full);
  add_sums(slot, Wide(0u, full & 0xFFFFu), Wide(0u, full >> 16u));
}

// A bound has 11 bits of value and 5 of shift. In the low half of the word is one that is no less
// than the key's least, and in the high half one that is no more than its most. Rows from
// BOUND_LIMIT on are never inside.
const BOUND_LIMIT = 0x80000000u;

fn bound_value(bound: u32) -> u32 { return (bound & 0x7FFu) << ((bound >> 11u) & 31u); }

fn bound_below(value: u32) -> u32 {
  let shift = 22u - min(countLeadingZeros(value), 22u);
  return (shift << 11u) | (value >> shift);
}

fn bounds_word(least: u32, most: u32) -> u32 {
  let limited = min(least, BOUND_LIMIT);
  let below = bound_below(limited);
  return (below + u32(bound_value(below) < limited)) | (bound_below(min(most, BOUND_LIMIT - 1u)) << 16u);
}

// Threads may overwrite each other's bounds, since all of them hold.
fn widen_bounds(slot: u32, cell: u32, part: Part) {
  let key = key_of(slot);
  var least = 0u;
  var most = NONE;
  if (key < given.count) {
    let record = record_of(key);
    least = ~atomicLoad(&totals[record + SHORT_LEAST]);
    most = atomicLoad(&totals[record + SHORT_MOST]);
    if (part.least < least) { atomicMax(&totals[record + SHORT_LEAST], ~part.least); }
    if (part.most > most) { atomicMax(&totals[record + SHORT_MOST], part.most); }
  }
  atomicStore(&cells[BOUNDS + cell], bounds_word(min(least, part.least), max(most, part.most)));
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
  if (HAS_BOUNDS) {
    let bounds = atomicLoad(&cells[BOUNDS + cell]);
    if ((part.least < bound_value(bounds)) | (part.most > bound_value(bounds >> 16u))) { widen_bounds(slot, cell, part); }
  } else if (HAS_ENDS) {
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

fn add_to_slot(slot: u32, duration: u32, self_time: u32) {
  let part = Part(1u, wide(duration), wide(self_time), duration, duration);
  if (HOLDS_SLOT && slot == held_slot) {
    held = merged(held, part);
  } else {
    add_part(slot, part);
  }
}

fn clear_cells(thread: u32) {
  for (var cell = thread; cell < own_slots << given.copies_log2; cell += THREADS) {
    atomicStore(&cells[cell], 0u);
    atomicStore(&cells[SUMS + cell], 0u);
    atomicStore(&cells[CARRIES + cell], select(0u, bounds_word(NONE, 0u), HAS_BOUNDS));
    if (HAS_END_CELLS) {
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
      var high = 0u;
      if (!HAS_BOUNDS) { high = atomicLoad(&cells[CARRIES + cell]); }
      var more = Part(atomicLoad(&cells[cell]), Wide(atomicLoad(&cells[SUMS + cell]), high & 0xFFFFu), ZERO, NONE, 0u);
      if (HAS_SELF) { more.self_sum = Wide(atomicLoad(&cells[SELF_SUMS + cell]), high >> 16u); }
      if (HAS_END_CELLS) {
        more.least = atomicLoad(&cells[LEASTS + cell]);
        more.most = atomicLoad(&cells[MOSTS + cell]);
      }
      part = merged(part, more);
    }
    if (part.count != 0u) { add_to_totals(slot, part); }
  }
}
