// Counts durations by bin. A record is one count of two words.
//
// The table has an entry for each class of short duration (see engine/query/histogram.h), and then the
// edges. An entry gives the edges at or below its class, and the last duration before the next edge.
// A class with more edges than one inside it is CLASS_CROWDED, and its rows are searched for.

var<workgroup> classes: array<vec2u, SHORT_CLASSES>;

fn has_cells() -> bool { return given.count <= CELLS; }

fn count_row(edges_passed: u32) {
  let bin = edges_passed - 1u;
  if (bin >= given.count) { return; }
  if (has_cells()) {
    atomicAdd(&cells[own_cell(bin)], 1u);
  } else {
    add_wide(record_of(bin), wide(1u));
  }
}

// Returns `bit` if the row is still to be counted.
fn count_short_row(duration: u32, bit: u32) -> u32 {
  let shift = firstLeadingBit(duration | 8u) - 3u;
  let entry = classes[shift * 8u + (duration >> shift)];
  if (entry.x == CLASS_CROWDED) { return bit; }
  if (bit != 0u) { count_row(entry.x + u32(duration > entry.y)); }
  return 0u;
}

fn count_quads(rows: u32, piece: Piece) -> u32 {
  var uncounted = 0u;
  var next = duration_quad(piece, 0u);
  var quad = 0u;
  for (var left = rows; left != 0u; left >>= 4u) {
    let lengths = next;
    if (left > 15u) { next = duration_quad(piece, quad + 1u); }
    uncounted |= (count_short_row(lengths.x, left & 1u) | count_short_row(lengths.y, left & 2u) |
      count_short_row(lengths.z, left & 4u) | count_short_row(lengths.w, left & 8u)) << (quad * 4u);
    quad++;
  }
  return uncounted;
}

fn count_any_row(duration: Wide) {
  if (is_negative(duration)) {
    bad_rows++;
    return;
  }
  if (duration.y == 0u) {
    if (count_short_row(duration.x, 1u) == 0u) { return; }
  }
  var low = 0u;
  var high = given.count + 1u;
  while (low < high) {
    let middle = (low + high) / 2u;
    if (is_below(duration, table_wide(given.table + (SHORT_CLASSES + middle) * 2u))) {
      high = middle;
    } else {
      low = middle + 1u;
    }
  }
  count_row(low);
}

@compute @workgroup_size(THREADS)
fn add_up(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) workgroups: vec3u,
) {
  let copies = 1u << given.copies_log2;
  let own_bins = select(0u, given.count, has_cells());
  for (var cell = thread; cell < own_bins * copies; cell += THREADS) { atomicStore(&cells[cell], 0u); }
  for (var i = thread; i < SHORT_CLASSES; i += THREADS) { classes[i] = table_wide(given.table + i * 2u); }
  workgroupBarrier();
  for (var tile = join_team(thread, workgroup.x); tile < given.end_tile; tile += workgroups.x * TEAMS) {
    let piece = piece_of(DURATIONS, tile);
    var left = rows_selected(tile);
    selected_rows += countOneBits(left);
    if (left != 0u && has_small_quads(piece, 4u)) { left = count_quads(left, piece); }
    for (; left != 0u; left &= left - 1u) { count_any_row(value_at(DURATIONS, piece, firstTrailingBit(left))); }
  }
  workgroupBarrier();
  for (var bin = thread; bin < own_bins; bin += THREADS) {
    var count = 0u;
    for (var copy = 0u; copy < copies; copy++) { count += atomicLoad(&cells[bin * copies + ((bin + copy) & (copies - 1u))]); }
    add_wide(record_of(bin), wide(count));
  }
  report_rows(thread);
}

@compute @workgroup_size(THREADS)
fn settle(@builtin(local_invocation_index) thread: u32, @builtin(global_invocation_id) id: vec3u) {
  var count = ZERO;
  if (id.x < given.count) { count = load_wide(record_of(id.x)); }
  add_together(thread, RESULT_ROWS, count);
}
