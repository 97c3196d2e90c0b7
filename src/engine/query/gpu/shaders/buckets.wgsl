// Time buckets, by the method of engine/query/buckets.c: a span's two ends go into their buckets, and the
// buckets between them get a step up and a step down. Rows mostly come in order of time, so a
// thread adds up a run inside one bucket in its registers. The table has the edges, from the start.

// Words of a bucket's record.
const COUNT = 0u;
const DURATION = 2u;
const STEP = 6u; // modulo 2^64

// A thread has fewer than 2^16 rows, so a run of rows this short cannot overflow.
const MOST_ROOM = Wide(0u, 1u << 14u);

// Where planes start.
const SUMS = CELLS;
const HIGH_SUMS = CELLS * 2u;
const STEPS = CELLS * 3u;

struct Run {
  bucket: u32,
  left_ns: Wide, // on the trace's clock
  room_ns: Wide,
  count: u32,
  sum: Wide,
}
var<private> run: Run;

fn has_cells() -> bool { return given.count <= CELLS; }
fn edge(index: u32) -> Wide { return table_wide(given.table + index * 2u); }

// The last bucket whose left edge is not after the offset. The guess is off by a few at most.
fn bucket_at(offset: Wide) -> u32 {
  let last = given.count - 1u;
  var bucket = u32(min((f32(offset.y) * 4294967296.0 + f32(offset.x) + 1.0) * given.buckets_per_ns, f32(last)));
  while (is_below(offset, edge(bucket))) { bucket--; }
  while (bucket < last && !is_below(offset, edge(bucket + 1u))) { bucket++; }
  return bucket;
}

fn add_part(bucket: u32, count: u32, sum: Wide) {
  if (has_cells() && is_below(sum, MOST_ROOM)) {
    atomicAdd(&cells[bucket], count);
    let high = sum.y + u32(atomicAdd(&cells[SUMS + bucket], sum.x) > ~sum.x);
    if (high == 0u) { return; }
    if (atomicAdd(&cells[HIGH_SUMS + bucket], high) > ~high) { add_sum(record_of(bucket) + DURATION, MOST); }
  } else {
    add_wide(record_of(bucket) + COUNT, wide(count));
    add_sum(record_of(bucket) + DURATION, sum);
  }
}

fn sign_extended(value: u32) -> Wide { return Wide(value, u32(i32(value) >> 31u)); }

fn add_step(bucket: u32, change: u32) {
  if (has_cells()) {
    atomicAdd(&cells[STEPS + bucket], change);
  } else {
    add_wide(record_of(bucket) + STEP, sign_extended(change));
  }
}

fn end_run() {
  if (run.count != 0u) { add_part(run.bucket, run.count, run.sum); }
  selected_rows += run.count;
  run.count = 0u;
  run.sum = ZERO;
}

fn add_span(start: Wide, whole: Wide) {
  var begin = minus(start, given.from_ns);
  var duration = whole;
  if (is_before(start, given.from_ns)) {
    if (!is_below(minus(ZERO, begin), duration)) { return; }
    duration = plus(duration, begin);
    begin = ZERO;
  }
  if (is_below(given.width_ns, begin) || (all(begin == given.width_ns) && !is_zero(duration))) { return; }
  let end = plus(begin, lesser(duration, minus(given.width_ns, begin)));
  let first = bucket_at(begin);
  let left = edge(first);
  let right = edge(first + 1u);
  let clipped = minus(lesser(end, right), begin);
  if (first != run.bucket || !is_below(clipped, MOST_ROOM)) { end_run(); }
  run = Run(first, plus(given.from_ns, left), lesser(minus(right, left), MOST_ROOM), run.count + 1u, plus(run.sum, clipped));
  if (!is_below(clipped, MOST_ROOM)) { end_run(); }
  if (!is_below(right, end)) { return; }
  let last = bucket_at(minus(end, wide(1u)));
  add_part(last, 1u, minus(end, edge(last)));
  if (last == first + 1u) { return; }
  add_step(first + 1u, 1u);
  add_step(last, NONE);
}

fn add_row(start: Wide, duration: Wide) {
  let offset = minus(start, run.left_ns);
  if (is_below(offset, run.room_ns) & !is_below(minus(run.room_ns, offset), duration)) {
    run.count++;
    run.sum = plus(run.sum, duration);
  } else {
    add_span(start, duration);
  }
}

fn add_quads(rows: u32, duration_piece: Piece, start_piece: Piece) {
  var next_durations = duration_quad(duration_piece, 0u);
  var next_starts = time_quad(start_piece, 0u);
  var quad = 0u;
  for (var left = rows; left != 0u; left >>= 4u) {
    let lengths = next_durations;
    let starts = next_starts;
    quad++;
    if (left > 15u) {
      next_durations = duration_quad(duration_piece, quad);
      next_starts = time_quad(start_piece, quad);
    }
    if ((left & 1u) != 0u) { add_row(plus(start_piece.zw, wide(starts.x)), wide(lengths.x)); }
    if ((left & 2u) != 0u) { add_row(plus(start_piece.zw, wide(starts.y)), wide(lengths.y)); }
    if ((left & 4u) != 0u) { add_row(plus(start_piece.zw, wide(starts.z)), wide(lengths.z)); }
    if ((left & 8u) != 0u) { add_row(plus(start_piece.zw, wide(starts.w)), wide(lengths.w)); }
  }
}

fn is_far(bounds: Bounds) -> bool {
  return bounds.are_known &
    (is_before(bounds.last_end, given.from_ns) | is_before(plus(given.from_ns, given.width_ns), bounds.first_start));
}

@compute @workgroup_size(THREADS)
fn add_up(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) workgroups: vec3u,
) {
  let own_buckets = select(0u, given.count, has_cells());
  for (var bucket = thread; bucket < own_buckets; bucket += THREADS) {
    atomicStore(&cells[bucket], 0u);
    atomicStore(&cells[SUMS + bucket], 0u);
    atomicStore(&cells[HIGH_SUMS + bucket], 0u);
    atomicStore(&cells[STEPS + bucket], 0u);
  }
  workgroupBarrier();
  for (var tile = join_team(thread, workgroup.x); tile < given.end_tile; tile += workgroups.x * TEAMS) {
    let duration_piece = piece_of(DURATIONS, tile);
    let start_piece = piece_of(TIMES, tile);
    let rows = rows_selected(tile);
    if ((rows == 0u) | is_far(bounds_of(tile))) { continue; }
    if (has_small_quads(duration_piece, 4u) && has_quads(start_piece, 4u)) {
      add_quads(rows, duration_piece, start_piece);
      continue;
    }
    for (var left = rows; left != 0u; left &= left - 1u) {
      let duration = value_at(DURATIONS, duration_piece, firstTrailingBit(left));
      let start = value_at(TIMES, start_piece, firstTrailingBit(left));
      if (is_negative(duration)) { bad_rows++; } else { add_row(start, duration); }
    }
  }
  end_run();
  workgroupBarrier();
  for (var bucket = thread; bucket < own_buckets; bucket += THREADS) {
    let sum = Wide(atomicLoad(&cells[SUMS + bucket]), atomicLoad(&cells[HIGH_SUMS + bucket]));
    add_wide(record_of(bucket) + COUNT, wide(atomicLoad(&cells[bucket])));
    add_sum(record_of(bucket) + DURATION, lesser(sum, MOST));
    add_wide(record_of(bucket) + STEP, sign_extended(atomicLoad(&cells[STEPS + bucket])));
  }
  // Rows outside the range are not "ignored", so only those that count are called selected.
  add_together(thread, RESULT_ROWS, wide(selected_rows));
  selected_rows += bad_rows;
  report_rows(thread);
}

// One workgroup adds up the steps, each thread for a stretch of buckets. A record becomes a count
// and a duration.
@compute @workgroup_size(THREADS)
fn settle(@builtin(local_invocation_index) thread: u32) {
  let stretch = (given.count + THREADS - 1u) / THREADS;
  let first = min(thread * stretch, given.count);
  let end = min(first + stretch, given.count);
  var own = ZERO;
  for (var bucket = first; bucket < end; bucket++) { own = plus(own, load_wide(record_of(bucket) + STEP)); }
  var through = own;
  for (var reach = 1u; reach < THREADS; reach *= 2u) {
    atomicStore(&cells[SUMS + thread], through.x);
    atomicStore(&cells[HIGH_SUMS + thread], through.y);
    workgroupBarrier();
    if (thread >= reach) { through = plus(through, Wide(atomicLoad(&cells[SUMS + thread - reach]), atomicLoad(&cells[HIGH_SUMS + thread - reach]))); }
    workgroupBarrier();
  }
  var passing = minus(through, own);
  for (var bucket = first; bucket < end; bucket++) {
    let record = record_of(bucket);
    let width = minus(edge(bucket + 1u), edge(bucket));
    passing = plus(passing, load_wide(record + STEP));
    let duration = plus_saturating(load_sum(record + DURATION), times_saturating(passing, width));
    flag_overflow(duration);
    store_wide(record + COUNT, plus(load_wide(record + COUNT), select(passing, ZERO, is_zero(width))));
    store_wide(record + DURATION, duration);
  }
}
