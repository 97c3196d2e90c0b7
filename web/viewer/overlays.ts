// What the timeline draws under and over its marks: the ruler, arrows, and a measured interval.
import { html, setText } from '../panel/dom.js';
import { exactTime, roundStep, time } from './format.js';
import type { Arrow, ArrowEnd, Range } from './replies.js';
import { watch } from './state.js';
import { theme } from './theme.js';
import { viewport } from './viewport.js';
import { fill, shareAcross, tag } from './widgets.js';

export const RULER_PX = 24;

export interface Picture {
  paint: CanvasRenderingContext2D;
  width: number;
  height: number;
  range: Range;
  xOf: (ns: number) => number;
}

function ticks({ range: [from, to], width }: Picture): { step: number; times: number[] } {
  const step = roundStep(((to - from) / width) * 104);
  const first = Math.ceil(from / step);
  return {
    step,
    times: Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step),
  };
}

export function drawGrid(picture: Picture): void {
  for (const ns of ticks(picture).times)
    fill(picture.paint, theme.grid, 1, Math.round(picture.xOf(ns)), 0, 1, picture.height);
}

export function drawRuler(picture: Picture): void {
  const { paint, width, xOf, range } = picture;
  const { step, times } = ticks(picture);
  // Far in, only the last digits differ, so the later labels count from the first.
  const [isDeep, first = 0] = [step < range[1] / 1e4, times[0]];
  fill(paint, theme.band, 1, 0, 0, width, RULER_PX);
  fill(paint, theme.line, 1, 0, RULER_PX - 1, width, 1);
  for (const ns of times) {
    fill(paint, theme.line, 1, Math.round(xOf(ns)), 6, 1, RULER_PX - 6);
    paint.fillStyle = theme.faint;
    const text =
      isDeep && ns !== first ? `+${exactTime(ns - first)}` : exactTime(ns, step, range[1]);
    if (xOf(ns) + 6 + paint.measureText(text).width < width)
      paint.fillText(text, Math.round(xOf(ns)) + 5, RULER_PX / 2);
  }
}

export function drawInterval({ paint, width, height, xOf }: Picture, [from, to]: Range): void {
  const [left, right] = [
    Math.max(Math.round(xOf(from)), -2),
    Math.min(Math.round(xOf(to)), width + 2),
  ];
  if (right < 0 || left > width) return;
  fill(paint, theme.accent, 0.1, left, 0, right - left, height);
  for (const x of [left, right]) fill(paint, theme.accent, 1, x, 0, 1, height);
  fill(paint, theme.accent, 1, left, RULER_PX / 2, right - left, 1);
  const text = time(to - from);
  tag(
    paint,
    text,
    (left + right - paint.measureText(text).width) / 2 - 4,
    RULER_PX / 2,
    theme.back,
    theme.accent,
    1,
  );
}

/** Those of the last picture, in the pixels of the rows. */
export const drawnArrows: {
  arrow: Arrow;
  line: Path2D;
  ends: [Range, Range];
  isSelected: boolean;
}[] = [];
const aiming = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;
aiming.lineWidth = 9;

/** The far end of the arrow at a point. Only the selection's arrows lie over the spans. */
export function arrowEndAt([x, y]: Range, isOnSpan: boolean): ArrowEnd | undefined {
  const hit = drawnArrows
    .filter(
      ({ line, isSelected }) => (isSelected || !isOnSpan) && aiming.isPointInStroke(line, x, y),
    )
    .at(-1);
  const [toTail = 0, toHead = 0] = hit?.ends.map((end) => Math.hypot(end[0] - x, end[1] - y)) ?? [];
  return hit && (toTail <= toHead ? hit.arrow.head : hit.arrow.tail);
}

export function drawArrow(
  paint: CanvasRenderingContext2D,
  arrow: Arrow,
  [x0, y0]: Range,
  [x1, y1]: Range,
  isSelected: boolean,
): void {
  const bend = Math.min(Math.max(Math.abs(x1 - x0) / 2, 16), 80);
  paint.strokeStyle = paint.fillStyle = isSelected ? theme.accent : theme.text;
  paint.globalAlpha = isSelected ? 1 : 0.25;
  paint.lineWidth = isSelected ? 1.8 : 1;
  const line = new Path2D();
  line.moveTo(x0, y0);
  line.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1 - 4, y1);
  paint.stroke(line);
  drawnArrows.push({
    arrow,
    line,
    ends: [
      [x0, y0],
      [x1, y1],
    ],
    isSelected,
  });
  paint.beginPath();
  paint.arc(x0, y0, 2, 0, 7);
  paint.moveTo(x1 + 1, y1);
  paint.lineTo(x1 - 6, y1 - 3.5);
  paint.lineTo(x1 - 6, y1 + 3.5);
  paint.fill();
  paint.globalAlpha = 1;
}

/** The time under the pointer. It is an element, so that moving it draws no marks again. */
export function createCursor(canvas: HTMLCanvasElement): HTMLElement {
  const text = html('span');
  const cursor = html('div', { class: 'cursor', hidden: '' }, text);
  let share = 0;
  function place(): void {
    if (cursor.hidden) return;
    const [[from, to], width] = [viewport(), canvas.clientWidth];
    setText(text, exactTime(from + share * (to - from), Math.max((to - from) / width, 1), to));
    cursor.style.translate = `${Math.round(share * width)}px`;
    cursor.classList.toggle('flipped', share > 0.85);
  }
  canvas.addEventListener('pointermove', (event) => {
    share = shareAcross(canvas, event);
    cursor.hidden = event.pointerType === 'touch' || event.buttons > 0;
    place();
  });
  canvas.addEventListener('pointerleave', () => (cursor.hidden = true));
  watch(['view', 'outline'], place);
  return cursor;
}
