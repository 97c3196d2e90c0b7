// Shows the wait for a trace, and then puts the page together.
import { html, setText } from '../panel/dom.js';
import { setUnit } from './format.js';
import { createHeader, createNotices } from './header.js';
import { createHelp, listenToKeys } from './keys.js';
import { ask, Gone, link } from './link.js';
import { Overview } from './overview.js';
import { createPanel } from './panel.js';
import type { Status } from './replies.js';
import { startRows } from './rows.js';
import { createSearch } from './search.js';
import { startSelection } from './selection.js';
import { state, tell, trace, update, watch } from './state.js';
import { startTheme } from './theme.js';
import { Timeline } from './timeline.js';
import { shiftTimes, showBulk } from './viewport.js';

const [message, progress] = [html('p', {}, 'Opening…'), html('progress')];
export const splash = html(
  'div',
  { class: 'splash', role: 'status' },
  html('span', { class: 'brand' }, 'gpulap'),
  progress,
  message,
);
const gone = html(
  'p',
  { class: 'gone', role: 'alert' },
  'gpulap has stopped, so this page can show nothing new. To go on, run gpulap view on the file.',
);

function buildPage(): void {
  startRows();
  startSelection();
  const [search, help] = [createSearch(), createHelp()];
  splash.replaceWith(
    createHeader(search.element, help),
    createNotices(),
    new Overview().element,
    new Timeline().element,
    createPanel(),
    help,
  );
  listenToKeys(search.input, help);
  watch(['run'], () => void showOutline());
}

export async function showOutline(): Promise<void> {
  const { run } = state;
  const outline = await ask('outline');
  if (run !== state.run) return;
  const shiftNs = trace.live ? trace.origin - outline.origin : 0;
  link.generation = outline.generation;
  Object.assign(trace, { report: undefined }, outline);
  setUnit(outline.unit);
  document.body.classList.toggle('untimed', !outline.has_timeline);
  if (shiftNs) shiftTimes(shiftNs);
  if (splash.isConnected && !location.hash) {
    if (outline.has_timeline) showBulk();
    else update({ tab: 'flame' });
    if (outline.has_timeline && outline.base_name !== undefined) update({ tab: 'comparison' });
  }
  if (splash.isConnected) buildPage();
  tell(['outline', 'sizes', 'folded']);
}

export function showProgress({ phase, done_bytes: done, total_bytes: total }: Status): void {
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);
  const isReading = done > 0 && (!total || done < total * 0.99);
  if (total && isReading) progress.value = done / total;
  else progress.removeAttribute('value');
  setText(
    message,
    phase === 'following'
      ? 'Waiting for the first frame…'
      : isReading
        ? `Reading ${megabytes(done)}${total ? ` of ${megabytes(total)}` : ''} MB…`
        : 'Indexing…',
  );
}

function start(run: () => Promise<void>): void {
  startTheme();
  document.body.append(splash);
  link.onGone = () => splash.isConnected || document.body.append(gone);
  addEventListener(
    'unhandledrejection',
    (event) => event.reason instanceof Gone && event.preventDefault(),
  );
  run().catch((error: unknown) => {
    progress.remove();
    setText(
      message,
      error instanceof Gone
        ? 'gpulap has stopped. Its terminal says why.'
        : (error as Error).message,
    );
  });
}

/** `run` gets hold of a trace and shows it. Its failure is shown in the trace's place. */
export function startViewer(run: () => Promise<void>): void {
  addEventListener('DOMContentLoaded', () => start(run));
}
