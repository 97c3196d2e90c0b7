// The search box. Typing dims what does not match; Enter goes from match to match.
import { html, setText } from '../panel/dom.js';
import { count } from './format.js';
import { ask, Latest } from './link.js';
import { trackOfLane } from './rows.js';
import { goTo, goToFrame, selectedRange } from './selection.js';
import { state, trace, watch } from './state.js';
import { viewport } from './viewport.js';
import { button, textBox } from './widgets.js';

/** Matches in equal stretches of the whole trace. */
export const searchHits = { counts: new Uint32Array(), listeners: [] as (() => void)[] };

export function createSearch(): { element: HTMLElement; input: HTMLInputElement } {
  const input = Object.assign(textBox('search', 'Search names'), {
    placeholder: 'Search  /',
    title:
      'Search names, counters and the values of arguments, or type “frame 12” or arg:KEY=VALUE',
  });
  const tally = html('output');
  let cursor: { time: number; row: number; place: string } | undefined;
  const place = (): string => JSON.stringify([state.view, state.span, state.frame]);
  let stepping = Promise.resolve();

  function showHits(counts: Uint32Array<ArrayBuffer>, text: string): void {
    searchHits.counts = counts;
    setText(tally, text);
    for (const listener of searchHits.listeners) listener();
  }
  const counting = new Latest(
    'search',
    (reply) =>
      showHits(
        new Uint32Array(reply.words),
        cursor ? tally.textContent : reply.count ? count(reply.count) : 'none',
      ),
    { caches: true },
  );

  async function step(back: boolean): Promise<void> {
    const text = state.search;
    if (!text) return;
    // It goes on from the last match, unless the user has moved since.
    const [from, to] = viewport();
    const selected = selectedRange()?.start ?? -1;
    const start =
      cursor?.place === place()
        ? { time: cursor.time, row: cursor.row + (back ? 0 : 1) }
        : { time: selected >= from && selected <= to ? selected : Math.floor(back ? to : from) };
    const { found, count: total } = await ask('search', { text, back, ...start });
    if (!found || text !== state.search) return;
    setText(tally, `${count(found.number)} of ${count(total)}`);
    const track = trackOfLane(found.lane);
    if (track?.kind === 'sync' && track.category === 'frame' && !found.rank && trace.is_capture)
      await goToFrame({ time: found.start });
    else goTo(found);
    cursor = { time: found.start, row: found.row, place: place() };
  }
  const queueStep = (back: boolean): void =>
    void (stepping = stepping.then(() => step(back)).catch(() => {}));

  input.onkeydown = (event) => void (event.key === 'Enter' && queueStep(event.shiftKey));
  watch(['search'], () => (cursor = undefined));
  watch(['search', 'outline'], () => {
    if (state.search) return counting.want({ text: state.search });
    counting.reset();
    showHits(new Uint32Array(), '');
  });
  const element = html(
    'div',
    { class: 'search' },
    input,
    tally,
    button('‹', 'Previous match (Shift+Enter)', () => queueStep(true), 'icon'),
    button('›', 'Next match (Enter)', () => queueStep(false), 'icon'),
  );
  return { element, input };
}
