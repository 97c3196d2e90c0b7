// Integers of 64 bits, as the low word and the high word.
alias Wide = vec2u;

const NONE = 0xFFFFFFFFu;
const ZERO = Wide(0u, 0u);
const MOST = Wide(0xFFFFFFFFu, 0x7FFFFFFFu); // INT64_MAX, where sums stop

fn wide(value: u32) -> Wide { return Wide(value, 0u); }
fn is_zero(a: Wide) -> bool { return (a.x | a.y) == 0u; }
fn is_negative(a: Wide) -> bool { return a.y > MOST.y; }

fn plus(a: Wide, b: Wide) -> Wide {
  let low = a.x + b.x;
  return Wide(low, a.y + b.y + u32(low < a.x));
}

fn minus(a: Wide, b: Wide) -> Wide { return Wide(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn is_below(a: Wide, b: Wide) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }

fn is_before(a: Wide, b: Wide) -> bool {
  let sign = Wide(0u, 0x80000000u);
  return is_below(a ^ sign, b ^ sign);
}

fn lesser(a: Wide, b: Wide) -> Wide { return select(b, a, is_below(a, b)); }

// For values up to MOST.
fn plus_saturating(a: Wide, b: Wide) -> Wide { return lesser(plus(a, b), MOST); }

fn product(a: u32, b: u32) -> Wide {
  let one = (a & 0xFFFFu) * (b >> 16u);
  let other = (a >> 16u) * (b & 0xFFFFu);
  let ends = Wide((a & 0xFFFFu) * (b & 0xFFFFu), (a >> 16u) * (b >> 16u));
  return plus(plus(ends, Wide(one << 16u, one >> 16u)), Wide(other << 16u, other >> 16u));
}

fn times_saturating(a: Wide, b: Wide) -> Wide {
  let middle = select(product(a.x, b.y), product(a.y, b.x), b.y == 0u);
  let low = product(a.x, b.x);
  if ((a.y != 0u && b.y != 0u) || middle.y != 0u || middle.x > ~low.y) { return MOST; }
  return lesser(Wide(low.x, low.y + middle.x), MOST);
}

fn doubled(a: Wide) -> Wide { return Wide(a.x << 1u, (a.y << 1u) | (a.x >> 31u)); }
fn halved(a: Wide) -> Wide { return Wide((a.x >> 1u) | (a.y << 31u), a.y >> 1u); }

// Rounds down. The divisor is from 1 to MOST.
fn quotient(dividend: Wide, divisor: Wide) -> Wide {
  var bits = dividend;
  var rest = ZERO;
  for (var i = 0u; i < 64u; i++) {
    rest = doubled(rest) | wide(bits.y >> 31u);
    bits = doubled(bits);
    if (!is_below(rest, divisor)) {
      rest = minus(rest, divisor);
      bits.x |= 1u;
    }
  }
  return bits;
}

// The bits of the nearest float, ties to even. WGSL's own conversion may round either way.
fn float_bits(a: Wide) -> u32 {
  if (is_zero(a)) { return 0u; }
  let words = select(a, Wide(0u, a.x), a.y == 0u);
  let shift = countLeadingZeros(words.y);
  let top = (words.y << shift) | ((words.x >> 1u) >> (31u - shift)) | u32((words.x << shift) != 0u);
  let exponent = select(63u, 31u, a.y == 0u) - shift;
  let rounds_up = (top & 0xFFu) + ((top >> 8u) & 1u) > 0x80u;
  return ((exponent + 126u) << 23u) + (top >> 8u) + u32(rounds_up);
}
