// Groups with many slices. Rather than read every row once for each slice, a first kernel sorts each
// block of rows by slice, and a second adds up one slice's runs from all blocks.
//
// A block is the tiles of one workgroup. In `sorted`, it begins with an entry for each slice, which
// says where that slice's run begins and ends. Slices have a power of two of slots, and there are
// at most THREADS of them.

// The slot within its slice, the duration, and with HAS_SELF the self time.
@group(0) @binding(8) var<storage, read_write> sorted: array<SortedRow>;

const BLOCK_ENTRIES = THREADS * SORTED_THREAD_ENTRIES;
const NEXT_PLACE = CELLS * PLANES - 1u; // the cell that hands out a block's runs
const SAMPLED_BLOCKS = 8u;
const LEAST_RUN_LANES = 16u;

// Rows are read twice, first only to count them.
var<private> is_counting: bool;

fn sorted_row(first: u32, second: u32, third: u32) -> SortedRow {
  var row = SortedRow(third);
  row[0] = first;
  row[1] = second;
  return row;
}

fn sort_row(slot: u32, duration: u32, self_time: u32) {
  let slice = min(slot >> firstTrailingBit(given.slice_slots), THREADS - 1u);
  if (is_counting) {
    atomicAdd(&cells[slice], 1u);
  } else {
    sorted[atomicAdd(&cells[slice], 1u)] = sorted_row(slot & (given.slice_slots - 1u), duration, self_time);
  }
}

@compute @workgroup_size(THREADS)
fn sort_rows(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) workgroup: vec3u) {
  own_slots = given.slot_count;
  let block = workgroup.x * BLOCK_ENTRIES;
  let tile = join_team(thread, workgroup.x);
  atomicStore(&cells[thread], 0u);
  if (thread == 0u) { atomicStore(&cells[NEXT_PLACE], block + THREADS); }
  workgroupBarrier();
  is_counting = true;
  if (tile < given.end_tile) { add_tile(tile); }
  workgroupBarrier();
  if (thread < given.slice_count) {
    let count = atomicLoad(&cells[thread]);
    let first = atomicAdd(&cells[NEXT_PLACE], count);
    atomicStore(&cells[thread], first);
    sorted[block + thread] = sorted_row(first, first + count, 0u);
  }
  workgroupBarrier();
  is_counting = false;
  if (tile < given.end_tile) { add_tile(tile); }
  report_rows(thread);
}

struct Share {
  slice: u32,
  index: u32, // among the workgroups of that slice
  count: u32, // of those; 0 if this workgroup has nothing to do
}

// Each slice has one workgroup. The spare ones go to the slices that have the most rows in a sample.
fn share_of(thread: u32, workgroup: u32, workgroup_count: u32, block_count: u32) -> Share {
  if (thread < given.slice_count) {
    var rows = 0u;
    for (var i = 0u; i < SAMPLED_BLOCKS; i++) {
      let run = sorted[i * block_count / SAMPLED_BLOCKS * BLOCK_ENTRIES + thread];
      rows += run[1] - run[0];
    }
    atomicStore(&cells[thread], rows * (workgroup_count - given.slice_count) / (SAMPLED_BLOCKS * BLOCK_ENTRIES));
  }
  workgroupBarrier();
  if (workgroup < given.slice_count) { return Share(workgroup, 0u, 1u + atomicLoad(&cells[workgroup])); }
  var spare = workgroup - given.slice_count;
  for (var slice = 0u; slice < given.slice_count; slice++) {
    let spares = atomicLoad(&cells[slice]);
    if (spare < spares) { return Share(slice, 1u + spare, 1u + spares); }
    spare -= spares;
  }
  return Share(0u, 0u, 0u);
}

fn add_sorted_row(row: SortedRow) {
  if (row[0] < own_slots) { add_to_slot(row[0], row[1], row[SORTED_WORDS - 1u]); }
}

// Each of `lanes` threads has four rows on their way at a time.
fn add_run(run: SortedRow, run_lane: u32, lanes: u32) {
  for (var first = run[0] + run_lane; first < run[1]; first += 4u * lanes) {
    let places = first + vec4u(0u, 1u, 2u, 3u) * lanes;
    let rows = array(sorted_or_none(places.x, run[1]), sorted_or_none(places.y, run[1]), sorted_or_none(places.z, run[1]), sorted_or_none(places.w, run[1]));
    if (HOLDS_SLOT && first == run[0] + run_lane) { hold_commonest(vec4u(rows[0][0], rows[1][0], rows[2][0], rows[3][0])); }
    add_sorted_row(rows[0]);
    add_sorted_row(rows[1]);
    add_sorted_row(rows[2]);
    add_sorted_row(rows[3]);
  }
}

fn sorted_or_none(place: u32, end: u32) -> SortedRow {
  return select(SortedRow(NONE), sorted[min(place, end - 1u)], place < end);
}

@compute @workgroup_size(THREADS)
fn add_sorted(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) workgroups: vec3u,
) {
  let block_count = (given.end_tile - given.first_tile + TEAMS - 1u) / TEAMS;
  let share = share_of(thread, workgroup.x, workgroups.x, block_count);
  workgroupBarrier();
  lane = thread % TEAM;
  first_slot = share.slice * given.slice_slots;
  own_slots = select(min(given.slice_slots, given.slot_count - first_slot), 0u, share.count == 0u);
  held = NO_PART;
  clear_cells(thread);
  workgroupBarrier();
  if (share.count != 0u) {
    // A slice with more workgroups has longer runs.
    let lanes = min(LEAST_RUN_LANES << firstLeadingBit(share.count), TEAM);
    let runs_at_once = THREADS / lanes;
    for (var block = share.index * runs_at_once + thread / lanes; block < block_count; block += share.count * runs_at_once) {
      add_run(sorted[block * BLOCK_ENTRIES + share.slice], thread % lanes, lanes);
    }
  }
  if (HOLDS_SLOT) { release_held(); }
  workgroupBarrier();
  empty_cells(thread);
}
