// The panel on a page. It draws with the DOM and a 2D canvas, on a timer, so a profile has nothing
// of it: no WebGPU call and no frame callback.
import type { FrameCapture } from '../api/types.js';
import { button, download, html, setText } from './dom.js';
import { createGraph } from './graph.js';
import { createHost } from './host.js';
import { SIDES, type PanelModel } from './model.js';
import { applyPlace, loadPlace, onDrag, savePlace, type Place } from './placement.js';
import { drawTimeline } from './timeline.js';

const PADDING_PX = 10;
const FRAME_GRAPH_PX = 30;
/** The graphs and their legends together are this many graphs high; see panel.css. */
const HEIGHT_IN_GRAPHS = 3.7;

function createActions(model: PanelModel, more: HTMLElement[]): HTMLElement {
  async function runAndLog(ask: 'capture' | 'measure' | 'summary'): Promise<void> {
    const { text, capture } = (await model.run(ask)) ?? {};
    // Labels are not a format string: with no further argument the console takes them as they are.
    if (text) console.log(ask === 'summary' ? text : `[gpu debug]\n${text}`);
    if (capture) console.log(capture);
  }
  async function saveTrace(): Promise<void> {
    const { text } = (await model.ask({ ask: 'trace' })) ?? {};
    if (text) download(text, 'gpulap-trace.json');
  }
  return html(
    'nav',
    {},
    button('Capture', "List the next frame's commands, and what each waits for", () =>
      runAndLog('capture'),
    ),
    button('Save trace', 'Download the last two seconds, for Perfetto', saveTrace),
    button('Log', "Print the last second's means to the console", () => runAndLog('summary')),
    button('Measure', 'Run frames back to back for a second', () => runAndLog('measure')),
    ...more,
  );
}

/** Returns the element, and a function that brings it up to date. */
function createResult(model: PanelModel): [HTMLElement, (widthPx: number) => void] {
  let shownText = '';
  const text = html('pre', { role: 'status' });
  const chart = html('div');
  const element = html(
    'aside',
    {},
    button('×', 'Close', () => {
      model.show('');
    }),
    text,
    chart,
  );
  let drawn: [FrameCapture | undefined, number] = [undefined, 0];
  return [
    element,
    (widthPx) => {
      element.hidden = !model.text;
      const { capture } = model;
      if (!capture) setText(text, model.text);
      if (drawn[0] !== capture || drawn[1] !== widthPx) {
        drawn = [capture, widthPx];
        const [head = '', ...lines] = model.text.split(/\n(?=#\d+ )/);
        chart.replaceChildren(...(capture ? drawTimeline(capture, lines, widthPx) : []));
        if (capture) setText(text, head);
      }
      // In a low window a new result would open out of sight.
      if (shownText !== model.text) element.parentElement?.scrollTo(0, model.text ? 1e6 : 0);
      shownText = model.text;
    },
  ];
}

/** Returns a function that removes the panel. The close button does that too, and calls `onClose`. */
export function mountPanel(
  model: PanelModel,
  {
    remembersPlace,
    createMoreButtons,
    onClose,
  }: {
    remembersPlace: boolean;
    onClose?: () => void;
    createMoreButtons?: (model: PanelModel) => HTMLElement[];
  },
): () => void {
  const status = html('output', { 'aria-live': 'off' });
  const detail = button('', 'What GPU time is divided into', () => {
    model.nextDetail();
    remember({ detail: model.detail });
  });
  const spans = button(
    '',
    'Own time adds up to busy time. Full spans show passes that overlap',
    () => {
      model.toggleSpans();
      remember({ spans: model.spans });
    },
  );
  const collapse = button('', 'Collapse or expand the panel', () => {
    remember({ isCollapsed: !wanted.isCollapsed });
  });
  collapse.className = 'collapse';
  const close = button('✕', 'Close the panel', () => {
    unmount();
    onClose?.();
  });
  const header = html(
    'header',
    { tabindex: 0, 'aria-label': 'Move the panel with the arrow keys' },
    html('h1', {}, 'gpulap'),
    status,
    detail,
    spans,
    collapse,
    close,
    createActions(model, createMoreButtons?.(model) ?? []),
  );
  const corner = html('div', {
    class: 'corner',
    tabindex: 0,
    role: 'separator',
    'aria-label': 'Resize the panel with the arrow keys',
  });
  const notice = html('p');
  const graphs = SIDES.map((side) => createGraph(model, side));
  const frameTimes = createGraph(model, 'frame');
  const [result, drawResult] = createResult(model);
  const panel = html(
    'div',
    { class: 'panel', role: 'region', 'aria-label': 'GPU debug panel' },
    header,
    html('main', {}, notice, frameTimes.element, ...graphs.map((graph) => graph.element), result),
    corner,
  );

  let wanted = loadPlace(remembersPlace);
  let place = applyPlace(panel, wanted);

  const [host, stayOnTop] = createHost(panel);

  function draw(): void {
    const { isCollapsed } = wanted;
    const times = SIDES.map(
      (side) => `\n${side} ${model.described?.[side].ms.toFixed(2) ?? '–'} ms`,
    );
    stayOnTop();
    panel.classList.toggle('collapsed', isCollapsed);
    setText(collapse, isCollapsed ? '+' : '–');
    setText(
      status,
      model.status + (isCollapsed ? times.join('') : model.frozen === undefined ? '' : ' · frozen'),
    );
    if (isCollapsed) return;
    setText(detail, `Per ${model.detail}`);
    setText(spans, model.spans ? 'Full spans' : 'Own time');
    setText(notice, model.notice ?? '');
    notice.hidden = !model.notice;
    frameTimes.draw(place.width - 2 * PADDING_PX, FRAME_GRAPH_PX);
    for (const graph of graphs) graph.draw(place.width - 2 * PADDING_PX, place.graphHeight);
    drawResult(place.width - 2 * PADDING_PX);
  }

  function relocate(): void {
    place = applyPlace(panel, wanted);
    draw();
  }

  function remember(change: Partial<Place>): void {
    wanted = { ...wanted, ...change };
    if (remembersPlace) savePlace(wanted);
    relocate();
  }

  for (const handle of [header, corner]) {
    onDrag(
      handle,
      () => {
        const from = { ...place, top: panel.getBoundingClientRect().top };
        return (x, y) => {
          wanted =
            handle === header
              ? { ...from, left: from.left + x, top: from.top + y }
              : {
                  ...from,
                  width: from.width + x,
                  graphHeight: from.graphHeight + y / HEIGHT_IN_GRAPHS,
                };
          relocate();
        };
      },
      () => {
        remember(place);
      },
    );
  }

  model.spans = wanted.spans ?? false;
  if (wanted.detail) model.setDetail(wanted.detail);
  addEventListener('resize', relocate);
  const stopWatching = model.watch(draw);
  function unmount(): void {
    stopWatching();
    removeEventListener('resize', relocate);
    host.remove();
  }
  draw();
  return unmount;
}
