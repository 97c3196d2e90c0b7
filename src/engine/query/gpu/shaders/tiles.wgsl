// Reads rows. A team of 128 threads takes a tile of 4,096 rows at a time. A thread has eight quads
// of neighbouring rows, 512 rows apart, and knows them by the 32 bits of one word.

// Two entries for each tile, and then each column's pieces: see engine/query/gpu/rows.h.
@group(0) @binding(1) var<storage, read> directory: array<vec4u>;
@group(0) @binding(5) var<storage, read> durations: array<TimeQuad>;
@group(0) @binding(6) var<storage, read> times: array<TimeQuad>; // starts or self times
@group(0) @binding(7) var<storage, read> codes: array<CodeQuad>;

const DURATIONS = 0u;
const TIMES = 1u;
const CODES = 2u;
const TEAMS = THREADS / TEAM;

// Where a tile's values lie: the byte, the format, and the base.
alias Piece = vec4u;

var<private> lane: u32;
var<private> selected_rows: u32;
var<private> bad_rows: u32;

// The first tile of this thread's team.
fn join_team(thread: u32, workgroup: u32) -> u32 {
  lane = thread % TEAM;
  return given.first_tile + workgroup * TEAMS + thread / TEAM;
}

// This thread's copy of a slot or a bin. With the bound in sight, no access needs its own check.
fn own_cell(index: u32) -> u32 {
  return min((index << given.copies_log2) | (lane & ((1u << given.copies_log2) - 1u)), CELLS - 1u);
}

fn piece_of(column: u32, tile: u32) -> Piece { return directory[given.pieces[column] + tile]; }

// Whether the piece can be read by quads, and whether its values also fit in 32 bits.
fn has_quads(piece: Piece, width: u32) -> bool {
  return READS_QUADS && (piece.y & (PIECE_ALIGNED | PIECE_WIDTH)) == (PIECE_ALIGNED | width);
}
fn has_small_quads(piece: Piece, width: u32) -> bool {
  return has_quads(piece, width) && (piece.y & PIECE_SMALL) != 0u;
}

fn duration_quad(piece: Piece, quad: u32) -> vec4u {
  let words = durations[piece.x / 16u + quad * TEAM + lane];
  return vec4u(words[0], words[1u % TIME_WORDS], words[2u % TIME_WORDS], words[3u % TIME_WORDS]);
}

// Without the base.
fn time_quad(piece: Piece, quad: u32) -> vec4u {
  let words = times[piece.x / 16u + quad * TEAM + lane];
  return vec4u(words[0], words[1u % TIME_WORDS], words[2u % TIME_WORDS], words[3u % TIME_WORDS]);
}

// Loading and unpacking are apart, so that the next quad can be on its way.
fn packed_codes(piece: Piece, quad: u32) -> CodeQuad {
  return codes[piece.x / (4u * CODE_WORDS) + quad * TEAM + lane];
}

fn unpacked(piece: Piece, packed: CodeQuad) -> vec4u {
  let words = vec4u(packed[0], packed[CODE_WORDS / 4u], packed[CODE_WORDS / 2u], packed[CODE_WORDS - 1u]);
  let shifts = vec4u(0u, 1u, 2u, 3u) * 8u * CODE_WORDS % 32u;
  return ((words >> shifts) & vec4u(NONE >> (32u - 8u * CODE_WORDS))) + piece.z;
}

fn word_at(column: u32, index: u32) -> u32 {
  if (column == DURATIONS) { return durations[index / TIME_WORDS][index % TIME_WORDS]; }
  if (column == TIMES) { return times[index / TIME_WORDS][index % TIME_WORDS]; }
  return codes[index / CODE_WORDS][index % CODE_WORDS];
}

// The value of one of this thread's rows, in any layout.
fn value_at(column: u32, piece: Piece, bit: u32) -> Wide {
  let width = piece.y & PIECE_WIDTH;
  if (width == 0u) { return piece.zw; }
  let row = (bit / 4u * TEAM + lane) * 4u + bit % 4u;
  let byte = piece.x + row * (piece.y >> PIECE_STRIDE_SHIFT);
  let shift = byte % 4u * 8u;
  var value = wide(word_at(column, byte / 4u) >> shift);
  if (width * 8u + shift > 32u) {
    let second = word_at(column, byte / 4u + 1u);
    if (shift != 0u) { value.x |= second << (32u - shift); }
    if (width == 8u) {
      value.y = second >> shift;
      if (shift != 0u) { value.y |= word_at(column, byte / 4u + 2u) << (32u - shift); }
    }
  }
  if (width < 4u) { value.x &= (1u << (width * 8u)) - 1u; }
  return plus(value, piece.zw);
}

struct Bounds {
  are_known: bool,
  first_start: Wide,
  last_start: Wide,
  last_end: Wide,
}

fn bounds_of(tile: u32) -> Bounds {
  let head = directory[tile * 2u];
  let rest = directory[tile * 2u + 1u];
  return Bounds(head.y != 0u, head.zw, rest.xy, rest.zw);
}

fn rows_present(tile: u32) -> u32 {
  let ahead = max(directory[tile * 2u].x, lane * 4u) - lane * 4u;
  let count = ahead / (TEAM * 4u) * 4u + min(ahead % (TEAM * 4u), 4u);
  return select((1u << count) - 1u, NONE, count >= 32u);
}

fn choice_word(tile: u32) -> u32 { return (tile - given.choice_tile) * TEAM + lane; }

fn rows_selected(tile: u32) -> u32 {
  if (given.choice_tile == NONE) { return rows_present(tile); }
  return written[choice_word(tile)];
}

fn report_rows(thread: u32) {
  add_together(thread, SELECTED_ROWS, wide(selected_rows));
  add_together(thread, BAD_ROWS, wide(bad_rows));
}
