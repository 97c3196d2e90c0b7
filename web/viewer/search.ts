// The search box. Typing dims what does not match; Enter goes from match to match.
import { html, setText } from '../panel/dom.js';
import { count } from './format.js';
import { ask, Latest } from './link.js';
import { goTo } from './selection.js';
import { state, update, watch } from './state.js';
import { viewport } from './viewport.js';
import { button } from './widgets.js';

/** Matches in equal stretches of the whole trace. */
export const searchHits = { counts: new Uint32Array(), listeners: [] as (() => void)[] };

export function createSearch(): { element: HTMLElement; input: HTMLInputElement } {
  const input = html('input', {
    type: 'search',
    placeholder: 'Search  /',
    'aria-label': 'Search names',
    title: 'Search names and the values of arguments, or type arg:KEY=VALUE',
    spellcheck: 'false',
    maxlength: 256,
  });
  const tally = html('output');
  let cursor: { time: number; row: number } | undefined;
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
    const from = cursor
      ? { time: cursor.time, row: cursor.row + (back ? 0 : 1) }
      : { time: Math.floor(viewport()[0]) };
    const { found, count: total } = await ask('search', { text, back, ...from });
    if (!found || text !== state.search) return;
    cursor = { time: found.start, row: found.row };
    setText(tally, `${count(found.number)} of ${count(total)}`);
    goTo(found);
  }
  const queueStep = (back: boolean): void =>
    void (stepping = stepping.then(() => step(back)).catch(() => {}));

  input.oninput = () => update({ search: input.value });
  input.onkeydown = (event) => void (event.key === 'Enter' && queueStep(event.shiftKey));
  watch(['search'], () => (cursor = undefined));
  watch(['search', 'outline'], () => {
    input.value = state.search;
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
