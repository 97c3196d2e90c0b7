// The names to the left of the timeline, and the controls that choose, pin and fold its rows.
import { html } from '../panel/dom.js';
import { layout, toggle, togglePin, toggleProcesses, type TrackRow } from './rows.js';
import { setSize, state, update, watch } from './state.js';
import { button, drag, keepingFocus, textBox } from './widgets.js';

const LEAST_GUTTER_PX = 90;

const topOf = (row: TrackRow): number => row.top - (row.isStuck ? state.scroll : 0);

function labelOf(row: TrackRow, isPinned: boolean): HTMLElement {
  const kind = !row.track ? 'process' : row.continues ? 'continues' : row.track.kind;
  const text = html('span', {}, html('b', {}, row.label), html('small', {}, row.note));
  const label = html(
    row.canFold ? 'button' : 'div',
    { class: `label ${kind}`, title: `${row.label} ${row.note}`.trim(), 'data-key': row.key },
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
  pin.dataset.key = `pin ${row.key}`;
  const made = html('div', { class: 'row' }, label, ...(row.track ? [pin] : []));
  made.style.top = `${topOf(row)}px`;
  made.style.height = `${row.height}px`;
  return made;
}

/** Only the rows in sight have elements, and one that stays keeps its own, and so its focus. */
export class Labels {
  private readonly stuck = html('div', { class: 'stuck' });
  private readonly loose = html('div');
  readonly element = html('div', { class: 'labels' }, this.stuck, this.loose);
  private readonly shown = new Map<string, HTMLElement>();

  show(rows: TrackRow[]): void {
    const isPinned = (row: TrackRow): boolean => state.pinned.includes(row.key);
    const wanted = new Map(
      rows.map((row) => [
        [
          row.key,
          topOf(row),
          row.height,
          row.isFolded,
          row.isStuck,
          row.label,
          row.note,
          isPinned(row),
        ].join(),
        row,
      ]),
    );
    keepingFocus(this.element, () => {
      for (const [key, label] of this.shown)
        if (!wanted.has(key) && this.shown.delete(key)) label.remove();
      let above: HTMLElement | undefined;
      for (const [key, row] of wanted) {
        const label = this.shown.get(key) ?? labelOf(row, isPinned(row));
        const box = row.isStuck ? this.stuck : this.loose;
        if (!label.isConnected)
          box.insertBefore(label, above?.parentNode === box ? above.nextSibling : box.firstChild);
        // A row under the pinned ones takes no focus.
        label.inert =
          !row.isStuck &&
          layout.stuckPx > 0 &&
          row.top + row.height <= state.scroll + layout.stuckPx;
        this.shown.set(key, (above = label));
      }
    });
  }
}

export function createCorner(): HTMLElement {
  const filter = textBox('tracks', 'Filter tracks');
  filter.addEventListener('input', () => update({ scroll: 0 }));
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
    drag(down, ({ clientX }) => setSize('gutter', Math.max(clientX, LEAST_GUTTER_PX)));
  };
  watch(['sizes'], () => {
    const px = state.sizes.gutter;
    document.body.style.setProperty(
      '--gutter',
      px ? `clamp(${LEAST_GUTTER_PX}px, ${px}px, 60vw)` : '',
    );
  });
  return edge;
}
