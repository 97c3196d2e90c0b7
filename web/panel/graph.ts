// One stacked graph with its title and legend.
import type { Segment } from '../api/types.js';
import { arrowOf, html, setText } from './dom.js';
import { colourOf, REFERENCE_LINES_MS, type PanelModel, type Side } from './model.js';

const COLUMN_PX = 6;
const LABEL_PX = 11;

export interface Graph {
  element: HTMLElement;
  draw(widthPx: number, heightPx: number): void;
}

function drawLegend(legend: HTMLElement, segments: Segment[]): void {
  while (legend.children.length > segments.length) legend.lastChild?.remove();
  segments.forEach(({ label, ms, colour }, index) => {
    const row = (legend.children[index] ??
      legend.appendChild(html('li', {}, html('i'), html('span'), html('b')))) as HTMLElement;
    const [swatch, name, time] = row.children as unknown as [HTMLElement, Element, Element];
    if (row.title !== label) row.title = name.textContent = label;
    swatch.style.background = colourOf(colour);
    setText(time, ms.toFixed(2));
  });
}

export function createGraph(model: PanelModel, side: Side | 'frame'): Graph {
  const title = html('h2');
  const canvas = html('canvas', {
    tabindex: 0,
    role: 'img',
    'aria-label': `${side} time per frame. Arrow keys pick a column.`,
  });
  const legend = html('ul');
  const paint = canvas.getContext('2d');
  const lines = REFERENCE_LINES_MS.map((ms) =>
    html('div', { class: 'line' }, html('small', {}, String(ms))),
  );
  let columnCount = 0;
  let drawnPxPerMs = 0;

  function freezeAt({ offsetX }: PointerEvent): void {
    model.freeze(
      (model.legend?.column ?? 0) - Math.floor((canvas.clientWidth - offsetX) / COLUMN_PX),
    );
  }
  canvas.onpointermove = freezeAt;
  // A finger has no hover, so a tap freezes, and the next lets go.
  canvas.onpointerdown = (event) => {
    if (event.pointerType === 'touch' && model.frozen !== undefined) model.freeze(undefined);
    else freezeAt(event);
  };
  canvas.onpointerleave = ({ pointerType }) => {
    if (pointerType !== 'touch') model.freeze(undefined);
  };
  canvas.onblur = () => {
    model.freeze(undefined);
  };
  canvas.onkeydown = (event) => {
    const [step = 0] = arrowOf(event) ?? [];
    if (event.key === 'Escape') model.freeze(undefined);
    if (!step) return;
    event.preventDefault();
    const columns = model.graph(side, columnCount).bars.flatMap((bar) => (bar ? [bar.column] : []));
    model.freeze(
      model.frozen === undefined
        ? columns.pop()
        : (columns[columns.indexOf(model.frozen) + step] ?? model.frozen),
    );
  };

  function draw(widthPx: number, heightPx: number): void {
    const stack = model.described?.[side];
    setText(title, stack?.title ?? side);
    drawLegend(legend, stack?.segments ?? []);
    if (!paint) return;
    // All in device pixels, so that edges are sharp.
    const density = devicePixelRatio;
    const [width, height] = [Math.round(widthPx * density), Math.round(heightPx * density)];
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      canvas.style.height = `${heightPx}px`;
    }
    const { bars, scaleMs } = model.graph(side, (columnCount = Math.ceil(widthPx / COLUMN_PX)));
    const yOf = (ms: number): number => Math.round(height * (1 - ms / scaleMs));
    const line = Math.max(1, Math.round(density));
    paint.clearRect(0, 0, width, height);
    // A colour at a time: it keeps each part in its layer, and setting a colour is the costly call.
    const layers: number[][] = [];
    bars.forEach((bar, index) => {
      const x = Math.round(width - (columnCount - index) * COLUMN_PX * density);
      let ms = 0;
      if (bar && bar.column === model.frozen) {
        paint.fillStyle = '#fff3';
        paint.fillRect(x - line, 0, Math.round(COLUMN_PX * density) + line, height);
      }
      for (const segment of [...(bar?.[side].segments ?? [])].sort(
        (a, b) => (a.colour || 1e9) - (b.colour || 1e9),
      )) {
        const [bottom, top] = [yOf(ms), yOf((ms += segment.ms))];
        if (top < bottom) (layers[segment.colour] ??= []).push(x, top, bottom - top);
      }
    });
    layers.forEach((boxes, colour) => {
      paint.fillStyle = colourOf(colour);
      for (let at = 0; at < boxes.length; at += 3)
        paint.fillRect(
          boxes[at] ?? 0,
          boxes[at + 1] ?? 0,
          Math.round(COLUMN_PX * density) - line,
          boxes[at + 2] ?? 0,
        );
    });
    const pxPerMs = heightPx / scaleMs;
    if (pxPerMs === drawnPxPerMs) return;
    drawnPxPerMs = pxPerMs;
    REFERENCE_LINES_MS.forEach((ms, index) => {
      const line = lines[index] as HTMLElement;
      line.style.top = `${100 - (100 * ms) / scaleMs}%`;
      // On a slow page the lines come together, and only the upper one stays.
      line.hidden = !index && ms * pxPerMs < LABEL_PX;
      line.classList.toggle('low', ms * pxPerMs < LABEL_PX);
    });
  }
  return {
    element: html('section', { class: side }, title, html('figure', {}, canvas, ...lines), legend),
    draw,
  };
}
