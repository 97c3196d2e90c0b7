// What every kernel has: its parameters, and the totals that an operation adds up.
//
// WebGPU's atomics have 32 bits. A wider sum is kept in several words, and whoever wraps one adds
// the carry to the next. That is exact in any order, and never retries.
//
// wgpu-native evaluates both sides of && and ||, so nothing with an effect may stand on the right.

// As lap_kernel_parameters in engine/query/gpu/kernels.h.
struct Parameters {
  first_tile: u32,
  end_tile: u32,
  choice_tile: u32,
  count: u32,
  pieces: vec3u,
  table: u32,
  table_count: u32,
  mode: u32,
  slot_count: u32,
  slice_slots: u32,
  slice_count: u32,
  copies_log2: u32,
  record_words: u32,
  buckets_per_ns: f32,
  from_ns: Wide,
  width_ns: Wide,
}

@group(0) @binding(0) var<uniform> given: Parameters;
@group(0) @binding(2) var<storage, read> tables: array<u32>;
@group(0) @binding(3) var<storage, read_write> totals: array<atomic<u32>>;
// A bit for each selected row; or in the last kernels, the caller's output.
@group(0) @binding(4) var<storage, read_write> written: array<u32>;

// Words of `totals`. From FIRST_RECORD on, each key, bin or bucket has a record.
const SELECTED_ROWS = 0u;
const BAD_ROWS = 2u;
const RESULT_ROWS = 4u;
const FLAGS = 6u;

// Planes of CELLS words, the first of which holds counts. wgpu-native does not zero them.
var<workgroup> cells: array<atomic<u32>, CELLS * PLANES>;

fn table_wide(at: u32) -> Wide { return Wide(tables[at], tables[at + 1u]); }
fn record_of(index: u32) -> u32 { return FIRST_RECORD + index * given.record_words; }

fn load_wide(at: u32) -> Wide { return Wide(atomicLoad(&totals[at]), atomicLoad(&totals[at + 1u])); }

fn store_wide(at: u32, value: Wide) {
  atomicStore(&totals[at], value.x);
  atomicStore(&totals[at + 1u], value.y);
}

// Adds to the low word, and returns what is left to add to the high one.
fn add_low(at: u32, value: Wide) -> u32 {
  if (value.x == 0u) { return value.y; }
  return value.y + u32(atomicAdd(&totals[at], value.x) > ~value.x);
}

// Modulo 2^64.
fn add_wide(at: u32, value: Wide) {
  let high = add_low(at, value);
  if (high != 0u) { atomicAdd(&totals[at + 1u], high); }
}

// A sum has a third word, which is set once it passes 2^64. `value` is up to MOST.
fn add_sum(at: u32, value: Wide) {
  let high = add_low(at, value);
  if (high == 0u) { return; }
  if (atomicAdd(&totals[at + 1u], high) > ~high) { atomicStore(&totals[at + 2u], 1u); }
}

fn load_sum(at: u32) -> Wide {
  return select(lesser(load_wide(at), MOST), MOST, atomicLoad(&totals[at + 2u]) != 0u);
}

fn flag_overflow(sum: Wide) {
  if (all(sum == MOST)) { atomicOr(&totals[FLAGS], STATUS_OVERFLOW); }
}

// Adds every thread's value to a total, with one addition for the workgroup. It overwrites `cells`.
fn add_together(thread: u32, at: u32, value: Wide) {
  workgroupBarrier();
  if (thread < 2u) { atomicStore(&cells[thread], 0u); }
  workgroupBarrier();
  var high = value.y;
  if (value.x != 0u) { high += u32(atomicAdd(&cells[0], value.x) > ~value.x); }
  if (high != 0u) { atomicAdd(&cells[1], high); }
  workgroupBarrier();
  if (thread == 0u) { add_wide(at, Wide(atomicLoad(&cells[0]), atomicLoad(&cells[1]))); }
}
