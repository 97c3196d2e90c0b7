// What the tables share: headings that sort and can be widened, rows to act on, and CSV files.
import { html } from '../panel/dom.js';
import { count } from './format.js';
import { setSize, state, trace, watch } from './state.js';
import { button, drag, empty } from './widgets.js';

export const [FIRST_ROWS, MOST_ROWS] = [100, 5000];
const [LEAST_COLUMN_PX, STEP_PX] = [48, 24];

interface Sorting {
  /** Absent if the table is sorted by another column. */
  order?: 'ascending' | 'descending';
  onSort: () => void;
}

function applyWidth(cell: HTMLElement): void {
  const px = state.sizes[cell.dataset.size ?? ''];
  cell.style.width = px ? `${Math.max(px, LEAST_COLUMN_PX)}px` : '';
}
watch(['sizes'], () => document.querySelectorAll<HTMLElement>('[data-size]').forEach(applyWidth));

/** Columns of one name have one width in every table. */
export function heading(column: string, title: string, sorting?: Sorting): HTMLElement {
  const grip = html('span', {
    class: 'grip',
    title: 'Drag to resize, or press Shift and an arrow',
  });
  const cell = html(
    'th',
    {
      scope: 'col',
      class: column,
      'data-size': column,
      ...(sorting?.order && { 'aria-sort': sorting.order }),
    },
    sorting ? button(title, `Sort by ${title.toLowerCase()}`, sorting.onSort) : title,
    grip,
  );
  const resize = (px: number): void => setSize(column, Math.max(px, LEAST_COLUMN_PX));
  grip.onpointerdown = (down) => {
    const width = cell.offsetWidth;
    down.preventDefault();
    drag(down, ({ clientX }) => resize(width + clientX - down.clientX));
  };
  cell.onkeydown = (event) => {
    const step = { ArrowLeft: -STEP_PX, ArrowRight: STEP_PX }[event.key];
    if (!step || !event.shiftKey) return;
    event.stopPropagation();
    resize(cell.offsetWidth + step);
  };
  applyWidth(cell);
  return cell;
}

export const tableOf = (label: string, headings: HTMLElement[], rows: HTMLElement[]): HTMLElement =>
  html(
    'table',
    { 'aria-label': label },
    html('thead', {}, html('tr', {}, ...headings)),
    html('tbody', {}, ...rows),
  );

/** A click or Enter acts, unless the click only ends a selection of text. Arrows go from row to row. */
export function actOn(row: HTMLElement, act: (event: MouseEvent | KeyboardEvent) => void): void {
  row.tabIndex = 0;
  row.onclick = (event) => {
    const isOnButton = (event.target as Element).closest('button');
    if (!isOnButton && (getSelection()?.isCollapsed !== false || event.shiftKey)) act(event);
  };
  row.onkeydown = (event) => {
    const next = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling }[
      event.key
    ];
    if (event.key === 'Enter' && event.target === row) act(event);
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    event.stopPropagation();
    next.focus();
  };
}

/** The line under a table that is cut short; nothing if it is whole. */
export function moreRows(
  shown: number,
  all: number,
  onMore: (limit: number) => void,
): HTMLElement[] {
  const more = button(
    'Show more',
    'Show more rows',
    () => onMore(Math.min(shown * 4, MOST_ROWS)),
    'link',
  );
  return shown < all
    ? [
        empty(
          `The first ${count(shown)} of ${count(all)}. `,
          shown < MOST_ROWS ? more : 'Filter to see the others.',
        ),
      ]
    : [];
}

export function saveCsv(table: string, { csv = '' }: { csv?: string }): void {
  // The mark makes a spreadsheet read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(['\ufeff', csv], { type: 'text/csv' }));
  html('a', { href, download: `${trace.name.replace(/\.[^.]*$/, '')}-${table}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
