// The names to the left of the timeline, and the controls that choose, pin and fold its rows.
import { html } from '../panel/dom.js';
import { toggle, togglePin, toggleProcesses, type TrackRow } from './rows.js';
import { state, update, watch } from './state.js';
import { button, drag } from './widgets.js';

const LEAST_GUTTER_PX = 90;

function labelOf(row: TrackRow, isPinned: boolean): HTMLElement {
  const kind = !row.track ? 'process' : row.continues ? 'continues' : row.track.kind;
  const text = html('span', {}, html('b', {}, row.label), html('small', {}, row.note));
  const label = html(
    row.canFold ? 'button' : 'div',
    { class: `label ${kind}`, title: `${row.label} ${row.note}`.trim() },
    text,
  );
  if (row.canFold) label.setAttribute('aria-expanded', String(!row.isFolded));
  if (row.canFold) label.onclick = () => toggle(row.key);
  const pin = button(
    isPinned ? '↓' : '↑',
    isPinned ? 'Unpin' : 'Pin to the top',
    () => togglePin(row.key),
    'icon pin',
  );
  const made = html('div', { class: 'row' }, label, ...(row.track ? [pin] : []));
  made.style.top = `${row.top}px`;
  made.style.height = `${row.height}px`;
  return made;
}

/** Only the rows in sight have elements, and one that stays keeps its own, and so its focus. */
export class Labels {
  readonly element = html('div', { class: 'labels' });
  private readonly shown = new Map<string, HTMLElement>();

  show(rows: TrackRow[]): void {
    const isPinned = (row: TrackRow): boolean => state.pinned.includes(row.key);
    const wanted = new Map(
      rows.map((row) => [
        [row.key, row.top, row.height, row.isFolded, row.label, row.note, isPinned(row)].join(),
        row,
      ]),
    );
    for (const [key, label] of this.shown)
      if (!wanted.has(key) && this.shown.delete(key)) label.remove();
    let above: HTMLElement | undefined;
    for (const [key, row] of wanted) {
      const label = this.shown.get(key) ?? labelOf(row, isPinned(row));
      if (!label.isConnected)
        this.element.insertBefore(label, above ? above.nextSibling : this.element.firstChild);
      this.shown.set(key, (above = label));
    }
  }
}

export function createCorner(): HTMLElement {
  const filter = html('input', {
    type: 'search',
    placeholder: 'Filter tracks',
    'aria-label': 'Filter tracks',
    spellcheck: 'false',
  });
  filter.oninput = () => update({ tracks: filter.value, scroll: 0 });
  watch(['outline', 'tracks'], () => (filter.value = state.tracks));
  return html(
    'div',
    { class: 'corner' },
    button('⇕', 'Fold or unfold all processes (C)', toggleProcesses, 'icon'),
    filter,
  );
}

export function createGutterEdge(): HTMLElement {
  const edge = html('div', { class: 'edge', title: 'Drag to resize' });
  edge.onpointerdown = (down) => {
    down.preventDefault();
    drag(down, ({ clientX }) =>
      document.body.style.setProperty(
        '--gutter',
        `${Math.max(LEAST_GUTTER_PX, Math.min(Math.round(clientX), innerWidth * 0.6))}px`,
      ),
    );
  };
  return edge;
}
