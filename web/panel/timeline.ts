// A captured frame: a row for each command, and an arrow from each writer to its readers. A row
// opens to show its resources.
import type { CapturedCommand, FrameCapture } from '../api/types.js';
import { button, html, svg } from './dom.js';
import { colourOf } from './model.js';

const ROW_PX = 17;
const LEFT_PX = 14;
const MOST_ROWS = 1000;
const COLOURS = { render: 1, compute: 2, copy: 3, upload: 5 };

/** A dispatch is named by its pipeline, which many passes can share. */
const nameOf = ({ label, displayName }: CapturedCommand): string =>
  displayName.includes(label) ? displayName : `${label}: ${displayName}`;

function drawRows(
  commands: CapturedCommand[],
  widthPx: number,
  open: (index: number) => void,
): [HTMLElement, SVGElement] {
  const chartPx = Math.round(widthPx * 0.42);
  const pxPerMs =
    (chartPx - LEFT_PX - 8) / Math.max(1e-6, ...commands.map(({ end, ms = 0 }) => end ?? ms));
  // A command with no times sits where the one before it ended. Those with only a length all begin
  // at the left edge, as in a bar chart.
  let lastX = LEFT_PX;
  const boxes: { left: number; right: number; y: number }[] = [];
  commands.forEach(({ index, start, end, ms }, row) => {
    const left = start === undefined ? lastX : LEFT_PX + start * pxPerMs;
    lastX = end === undefined ? lastX : LEFT_PX + end * pxPerMs;
    boxes[index] = {
      left,
      right: Math.max(lastX, left + 3, left + (ms ?? 0) * pxPerMs),
      y: (row + 0.5) * ROW_PX,
    };
  });

  const chart = svg('svg', {
    width: chartPx,
    height: commands.length * ROW_PX,
    'aria-hidden': 'true',
  });
  const rows = commands.map((command) => {
    const { index, kind, ms, after } = command;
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
      { id: `command-${index}`, tabindex: 0 },
      html('em', {}, `#${index}`),
      html('span', {}, nameOf(command)),
      html('b', {}, ms?.toFixed(2) ?? '–'),
    );
    row.onpointerenter = row.onpointerleave = ({ type }) =>
      arrows.classList.toggle('lit', type === 'pointerenter');
    row.onclick = () => {
      open(index);
    };
    row.onkeydown = ({ key }) => {
      if (key === 'Enter') open(index);
    };
    return row;
  });
  return [html('ol', {}, ...rows), chart];
}

/** `lines` has the text of each command. */
export function drawTimeline(
  { commands }: FrameCapture,
  lines: string[],
  widthPx: number,
): HTMLElement[] {
  const filter = html('input', { placeholder: 'Filter by pass or resource' });
  const list = html('div', { class: 'timeline' });
  const opened = html('div', { class: 'opened', role: 'status' });
  let typedFrom: HTMLElement | null;

  function fill(first = 0): void {
    const text = filter.value.toLowerCase();
    const shown = commands.filter((command) =>
      `${nameOf(command)} ${lines[command.index]}`.toLowerCase().includes(text),
    );
    list.replaceChildren(...drawRows(shown.slice(first, first + MOST_ROWS), widthPx, open));
  }

  function open(index: number): void {
    const find = (): HTMLElement | null => list.querySelector(`#command-${index}`);
    const hasFocus = opened.matches(':focus-within');
    if (!find()) {
      filter.value = '';
      fill(index - (index % MOST_ROWS));
    }
    const row = find() as HTMLElement;
    list.querySelector('.chosen')?.classList.remove('chosen');
    row.className = 'chosen';
    const writers = new Set(
      commands[index]?.after.flatMap(({ from = -1 }) => commands[from] ?? []),
    );
    opened.replaceChildren(
      html('pre', {}, lines[index]?.replace(/ · /g, '\n') ?? ''),
      ...[...writers].map((writer) =>
        button(`↑ #${writer.index} ${nameOf(writer)}`, 'Go to this writer', () => {
          open(writer.index);
        }),
      ),
    );
    opened.scrollIntoView({ block: 'nearest' });
    row.scrollIntoView({ block: 'nearest' });
    if (hasFocus) row.focus();
  }

  filter.oninput = () => {
    fill();
  };
  // Enter and Escape give the keys back to the program.
  filter.onfocus = ({ relatedTarget }) => (typedFrom = relatedTarget as HTMLElement | null);
  filter.onkeydown = ({ key }) => {
    if (key !== 'Enter' && key !== 'Escape') return;
    filter.blur();
    typedFrom?.focus();
  };
  fill();
  return [filter, list, opened];
}
