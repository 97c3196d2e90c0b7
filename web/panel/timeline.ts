// A captured frame: a row for each command, and an arrow from each writer to its readers.
import type { FrameCapture } from '../api/types.js';
import { html, svg } from './dom.js';
import { colourOf } from './model.js';

const ROW_PX = 17;
const LEFT_PX = 14;
const MOST_ROWS = 1000;
const COLOURS = { render: 1, compute: 2, copy: 3, upload: 5 };

/** `lines` has the text of each command. */
export function drawTimeline(
  { commands: all }: FrameCapture,
  lines: string[],
  widthPx: number,
): HTMLElement {
  const commands = all.slice(0, MOST_ROWS);
  const chartPx = Math.round(widthPx * 0.42);
  const pxPerMs = (chartPx - LEFT_PX - 8) / Math.max(1e-6, ...commands.map(({ end = 0 }) => end));
  // A command with no times sits where the one before it ended.
  let lastX = LEFT_PX;
  const boxes = commands.map(({ start, end }, row) => {
    const left = start === undefined ? lastX : LEFT_PX + start * pxPerMs;
    lastX = end === undefined ? lastX : LEFT_PX + end * pxPerMs;
    return { left, right: Math.max(lastX, left + 3), y: (row + 0.5) * ROW_PX };
  });

  const chart = svg('svg', {
    width: chartPx,
    height: commands.length * ROW_PX,
    'aria-hidden': 'true',
  });
  const rows = commands.map(({ index, kind, displayName, ms, after }) => {
    const { left, right, y } = boxes[index] as (typeof boxes)[number];
    const arrows = svg('g', { class: 'arrows' });
    for (const writer of new Set(after.map(({ from = -1 }) => boxes[from]))) {
      if (!writer) continue;
      const x = Math.max(writer.left + 1.5, Math.min(writer.right - 1.5, left - 7));
      arrows.append(
        svg('path', {
          d: `M${x} ${writer.y + 4}V${y - 3}Q${x} ${y} ${Math.min(x + 3, left - 1)} ${y}H${left - 1}m-3-2.5l3 2.5l-3 2.5`,
        }),
      );
    }
    chart.append(
      arrows,
      svg('rect', {
        x: left,
        y: y - 4.5,
        width: right - left,
        height: 9,
        rx: 1.5,
        fill: colourOf(COLOURS[kind]),
      }),
    );
    const row = html(
      'li',
      { title: lines[index] ?? '' },
      html('em', {}, `#${index}`),
      html('span', {}, displayName),
      html('b', {}, ms?.toFixed(2) ?? '–'),
    );
    row.onpointerenter = row.onpointerleave = ({ type }) =>
      arrows.classList.toggle('lit', type === 'pointerenter');
    return row;
  });
  return html('div', { class: 'timeline' }, html('ol', {}, ...rows), chart);
}
