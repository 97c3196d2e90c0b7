// Draws a lane's marks, which src/viewer/answers/timeline.c makes: four words each.
import { nameOf, quantity, roughTime } from './format.js';
import type { Track } from './replies.js';
import { theme } from './theme.js';
import { tag } from './widgets.js';

export interface Marks {
  numbers: Float32Array;
  styles: Uint32Array;
  labels: (string | number)[];
  /** The time at their pixel 0, and of one of their pixels. */
  fromNs: number;
  pixelNs: number;
}

/** Where a lane is now: a mark's pixel `x` is at `x * scale + shift`. */
export interface Placing {
  marks: Marks;
  scale: number;
  shift: number;
  top: number;
  height: number;
}

const [COLOUR_BITS, MERGED, UNMATCHED, CLIPPED] = [31, 1 << 5, 1 << 6, 1 << 7];
const GAP_COLOUR = 19;
/** A span has its length after its name if it leaves this much room. */
const LENGTH_PX = 64;
const LEAST_ROOM_PX = 15;
const [SPARSE_ALPHA, UNMATCHED_ALPHA, COVERED_ALPHA] = [158, 51, 70];
const widths = new Map<string, number>();

function widthOf(paint: CanvasRenderingContext2D, text: string): number {
  if (widths.size > 20000) widths.clear();
  if (!widths.has(text)) widths.set(text, paint.measureText(text).width);
  return widths.get(text) ?? 0;
}

function fitted(paint: CanvasRenderingContext2D, text: string, room: number): string {
  const width = widthOf(paint, text);
  if (width <= room) return text;
  for (let length = Math.floor((text.length * (room - 8)) / width); length > 1; length--) {
    const cut = `${text.slice(0, length)}…`;
    if (widthOf(paint, cut) <= room) return cut;
  }
  return '';
}

interface Label {
  name: string | number;
  /** 0 if it is not known. */
  lengthNs: number;
  x: number;
  y: number;
  room: number;
  /** Where in the batch's pixels its text begins. */
  pixel: number;
  isFaint: boolean;
}

/** The left and right pixel of each gap in a lane of frames. */
export function gapsIn({ marks: { numbers, styles }, scale, shift }: Placing): [number, number][] {
  const gaps: [number, number][] = [];
  for (let at = 0; at < numbers.length; at += 4)
    if (((styles[at + 2] ?? 0) & COLOUR_BITS) === GAP_COLOUR)
      gaps.push([(numbers[at] ?? 0) * scale + shift, (numbers[at + 1] ?? 0) * scale + shift]);
  return gaps;
}

const strips = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;

/**
 * Collects a picture's spans. A lane is one line of pixels, which is then stretched to its height:
 * tens of thousands of rectangles would take longer than a frame.
 */
export class SpanBatch {
  private readonly image: ImageData;
  private readonly pixels: Uint32Array;
  private readonly lines: [top: number, height: number][] = [];
  private readonly labels: Label[] = [];

  constructor(
    private readonly paint: CanvasRenderingContext2D,
    mostLanes: number,
  ) {
    this.image = new ImageData(paint.canvas.width, mostLanes + 1);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /** `coversAbove`: its spans are children of those of the lane that was added before it. */
  add(
    { marks, scale, shift, top, height }: Placing,
    hasNoEnd: boolean,
    coversAbove: boolean,
  ): void {
    const { numbers, styles, labels, pixelNs } = marks;
    const [{ pixels }, { width }, density] = [this, this.image, devicePixelRatio];
    const line = width * (this.lines.push([top, height > 4 ? height - 1 : height]) - 1);
    const pixelAt = (at: number): number =>
      Math.round(((numbers[at] ?? 0) * scale + shift) * density);
    const pale = (from: number, to: number): void => {
      for (let at = from; at < to; at++)
        if (pixels[at]) this.image.data[4 * at + 3] = COVERED_ALPHA;
    };
    let run: Label | undefined;
    for (let at = 0; at < numbers.length; at += 4) {
      const from = pixelAt(at);
      const to = pixelAt(at + 1);
      if (to < 0 || from > width) continue;
      const style = styles[at + 2] ?? 0;
      const colour = style & COLOUR_BITS;
      const fullness = style & MERGED ? (style >> 8) & 255 : 255;
      const left = Math.max(0, Math.min(from, width - 1));
      const parting = to - from >= 4 * density && !(style & MERGED) ? 1 : 0;
      const right = Math.min(Math.max(to - parting, left + Math.ceil(density)), width);
      const alpha =
        style & UNMATCHED ? UNMATCHED_ALPHA : hasNoEnd || fullness < 100 ? SPARSE_ALPHA : 255;
      const pixel = colour === GAP_COLOUR ? 0 : (theme.fillBits[colour] ?? 0) | (alpha << 24);
      for (let x = left; x < right; x++) pixels[line + x] = pixel;
      if (numbers[at + 3] !== numbers[at])
        pale(line + left, line + Math.min(pixelAt(at + 3), right));
      if (coversAbove && line && fullness > 127)
        pale(line - width + left, line - width + Math.min(to, width));
      const label = style >>> 16 ? labels[(style >>> 16) - 1] : undefined;
      if (label === undefined || height <= 12) continue;
      // A sample of other work cuts a long call into pieces. Narrow pieces in a row share one name.
      const isNarrow = style & MERGED || right - left <= 22 * density;
      if (isNarrow && run?.name === label && left / density <= run.x + run.room + 6) {
        run.room = right / density - run.x - 3;
        continue;
      }
      const made = {
        name: hasNoEnd ? `${nameOf(String(label))} (no end)` : label,
        lengthNs:
          hasNoEnd || isNarrow || style & CLIPPED
            ? 0
            : ((numbers[at + 1] ?? 0) - (numbers[at] ?? 0)) * pixelNs,
        x: left / density + 4,
        y: top + height / 2,
        room: (right - left) / density - 7,
        pixel: line + left + Math.round(Math.min(24 * density, (right - left) / 2)),
        isFaint: alpha === UNMATCHED_ALPHA || colour === GAP_COLOUR,
      };
      this.labels.push(made);
      run = isNarrow ? made : undefined;
    }
  }

  draw(): void {
    const { paint, image } = this;
    if (strips.canvas.width < image.width || strips.canvas.height < image.height)
      Object.assign(strips.canvas, { width: image.width, height: image.height });
    strips.putImageData(image, 0, 0);
    paint.imageSmoothingEnabled = false;
    this.lines.forEach(([top, height], line) =>
      paint.drawImage(
        strips.canvas,
        0,
        line,
        image.width,
        1,
        0,
        top,
        image.width / devicePixelRatio,
        height,
      ),
    );
    for (const { name, lengthNs, x, y, room, pixel, isFaint } of this.labels) {
      if (room <= LEAST_ROOM_PX) continue;
      const whole = typeof name === 'number' ? `Frame ${name}` : nameOf(name);
      const wholePx = widthOf(paint, whole);
      paint.fillStyle = isFaint
        ? theme.faint
        : image.data[4 * pixel + 3] === COVERED_ALPHA
          ? theme.text
          : theme.ink;
      if (typeof name === 'number' && wholePx + LENGTH_PX > room) {
        if (lengthNs && widthOf(paint, roughTime(lengthNs)) <= room)
          paint.fillText(roughTime(lengthNs), x, y);
        continue;
      }
      paint.fillText(fitted(paint, whole, room), x, y);
      if (!lengthNs || wholePx + LENGTH_PX > room) continue;
      paint.globalAlpha = 0.62;
      paint.fillText(roughTime(lengthNs), x + wholePx + 7, y);
      paint.globalAlpha = 1;
    }
  }
}

export function drawInstants(
  paint: CanvasRenderingContext2D,
  { marks: { numbers, styles }, scale, shift, top, height }: Placing,
): void {
  for (let at = 0; at < numbers.length; at += 4) {
    const [x, style] = [(numbers[at] ?? 0) * scale + shift, styles[at + 2] ?? 0];
    paint.fillStyle = theme.fills[style & COLOUR_BITS] ?? theme.muted;
    paint.globalAlpha = style & UNMATCHED ? 0.2 : 1;
    paint.beginPath();
    paint.moveTo(x, top + 2);
    paint.lineTo(x + 4.5, top + height - 3);
    paint.lineTo(x, top + height - 6);
    paint.lineTo(x - 4.5, top + height - 3);
    paint.fill();
  }
  paint.globalAlpha = 1;
}

export const holdsItsValue = (track: Track): boolean =>
  track.class !== 'total' && track.class !== 'observation';
const counterRange = (numbers: Float32Array): [least: number, most: number] => [
  Math.min(numbers[1] ?? 0, 0),
  Math.max(numbers[2] ?? 0, 0),
];

/**
 * A counter holds its value, so it is a step line. A frame's total has no place within the frame,
 * so it is a stem at the frame's start. An observation is a lone reading, so it is a dot.
 */
export function drawCounter(
  paint: CanvasRenderingContext2D,
  { marks: { numbers }, scale, shift, top, height }: Placing,
  track: Track,
): void {
  const width = paint.canvas.clientWidth;
  const [least, most] = counterRange(numbers);
  const yOf = (value = 0): number =>
    top + height - 1 - ((value - least) / (most - least || 1)) * (height - 3);
  const [line, dots] = [new Path2D(), new Path2D()];
  const isStep = holdsItsValue(track);
  let y = yOf(0);
  for (let at = 4; at < numbers.length; at += 4) {
    const x = Math.round((numbers[at] ?? 0) * scale + shift) + 0.5;
    const [low, high] = [yOf(numbers[at + 1]), yOf(numbers[at + 2])];
    if (isStep) {
      for (const next of low === high ? [y] : [y, low, high]) line.lineTo(x, next);
      line.lineTo(x, (y = yOf(numbers[at + 3])));
      continue;
    }
    line.moveTo(x, track.class === 'total' ? yOf(0) : low);
    line.lineTo(x, high);
    dots.moveTo(x, high);
    dots.arc(x, high, 1.9, 0, 7);
  }
  paint.fillStyle = paint.strokeStyle = theme.fills[track.colour ?? 0] ?? theme.muted;
  if (isStep) line.lineTo(width + 1, y);
  paint.lineWidth = 1.3;
  paint.stroke(line);
  paint.fill(dots);
  if (isStep) {
    line.lineTo(width + 1, yOf(0));
    paint.globalAlpha = 0.3;
    paint.fill(line);
    paint.globalAlpha = 1;
  }
}

export function drawCounterScale(
  paint: CanvasRenderingContext2D,
  { marks, top, height }: Placing,
  track: Track,
): void {
  const [least, most] = counterRange(marks.numbers);
  const unit = !holdsItsValue(track) && track.series?.endsWith('ms') ? ' ms' : '';
  if (height > 20) tag(paint, quantity(most || least) + unit, Infinity, top + 6, theme.faint);
}
