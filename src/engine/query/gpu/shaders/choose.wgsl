// Applies one test of a selection to the bits of the rows. Operations then read only the bits.

fn passing_range(tile: u32, rows: u32) -> u32 {
  let bounds = bounds_of(tile);
  let to_ns = plus(given.from_ns, given.width_ns);
  if (bounds.are_known) {
    if (is_before(bounds.last_start, given.from_ns) || !is_before(bounds.first_start, to_ns)) { return 0u; }
    if (!is_before(bounds.first_start, given.from_ns) && is_before(bounds.last_start, to_ns)) { return rows; }
  }
  let piece = piece_of(TIMES, tile);
  var passing = 0u;
  for (var left = rows; left != 0u; left &= left - 1u) {
    let bit = firstTrailingBit(left);
    passing |= u32(is_below(minus(value_at(TIMES, piece, bit), given.from_ns), given.width_ns)) << bit;
  }
  return passing;
}

// A filter's table has a bit for each code, and a last one of 0.
fn passes(code: u32) -> u32 {
  if ((given.mode & CHOOSE_BY_MASK) != 0u) { return u32(code != 0u); }
  let bit = min(code, given.table_count);
  return (tables[given.table + bit / 32u] >> (bit % 32u)) & 1u;
}

fn quad_passes(quad: vec4u) -> u32 {
  return dot(vec4u(passes(quad.x), passes(quad.y), passes(quad.z), passes(quad.w)), vec4u(1u, 2u, 4u, 8u));
}

fn passing_codes(tile: u32, rows: u32) -> u32 {
  let piece = piece_of(CODES, tile);
  var passing = 0u;
  if (has_small_quads(piece, CODE_WORDS)) {
    for (var quad = 0u; quad < 8u; quad += 2u) {
      let a = unpacked(piece, packed_codes(piece, quad));
      let b = unpacked(piece, packed_codes(piece, quad + 1u));
      passing |= (quad_passes(a) | (quad_passes(b) << 4u)) << (quad * 4u);
    }
    return passing & rows;
  }
  for (var left = rows; left != 0u; left &= left - 1u) {
    let bit = firstTrailingBit(left);
    let code = value_at(CODES, piece, bit);
    passing |= passes(select(NONE, code.x, code.y == 0u)) << bit;
  }
  return passing;
}

@compute @workgroup_size(THREADS)
fn choose(
  @builtin(local_invocation_index) thread: u32,
  @builtin(workgroup_id) workgroup: vec3u,
  @builtin(num_workgroups) workgroups: vec3u,
) {
  for (var tile = join_team(thread, workgroup.x); tile < given.end_tile; tile += workgroups.x * TEAMS) {
    var rows = rows_present(tile);
    if ((given.mode & CHOOSE_FIRST) == 0u) { rows = written[choice_word(tile)]; }
    if (rows != 0u) {
      if ((given.mode & CHOOSE_BY_RANGE) != 0u) {
        rows = passing_range(tile, rows);
      } else {
        rows = passing_codes(tile, rows);
      }
    }
    written[choice_word(tile)] = rows;
  }
}
