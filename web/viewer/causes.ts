// Why the selected frame was long.
import { html } from '../panel/dom.js';
import { time } from './format.js';
import type { Frame } from './replies.js';
import { numberCell } from './widgets.js';

/** Nothing for a frame that is within its budget. */
export function causesTable({ causes }: Frame): HTMLElement[] {
  if (!causes.length) return [];
  const titles = ['Why it was long', 'Time'].map((title) => html('th', { scope: 'col' }, title));
  const rows = causes.map(({ text, duration }) =>
    html(
      'tr',
      {},
      html('th', { scope: 'row', title: text }, text),
      numberCell(time(duration), duration),
    ),
  );
  return [
    html(
      'table',
      { 'aria-label': 'Causes' },
      html('thead', {}, html('tr', {}, ...titles)),
      html('tbody', {}, ...rows),
    ),
  ];
}
