// The panel on a page. It draws with the DOM and a 2D canvas, on a timer, so a profile has nothing
// of it: no WebGPU call and no frame callback.
import type { FrameCapture } from '../api/types.js';
import { button, download, html, setText } from './dom.js';
import { createGraph } from './graph.js';
import { SIDES, type PanelModel } from './model.js';
import styles from './panel.css';
import { applyPlace, loadPlace, onDrag, savePlace } from './placement.js';
import { drawTimeline } from './timeline.js';

const PADDING_PX = 10;
/** A program's camera controls must not answer to these. Releases pass, or its drags would stick. */
const OWN_EVENTS = [
  'pointerdown',
  'mousedown',
  'touchstart',
  'click',
  'dblclick',
  'wheel',
  'keydown',
];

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
      if (drawn[0] === capture && drawn[1] === widthPx) return;
      drawn = [capture, widthPx];
      chart.replaceChildren();
      if (!capture) return;
      const [head = '', ...lines] = model.text.split(/\n(?=#\d+ )/);
      setText(text, head);
      chart.append(drawTimeline(capture, lines, widthPx));
    },
  ];
}

/** Returns a function that removes the panel. */
export function mountPanel(
  model: PanelModel,
  {
    remembersPlace,
    createMoreButtons,
  }: { remembersPlace: boolean; createMoreButtons?: (model: PanelModel) => HTMLElement[] },
): () => void {
  const status = html('output', { 'aria-live': 'off' });
  const detail = button('', 'What GPU time is divided into', () => {
    model.nextDetail();
  });
  const spans = button(
    '',
    'Own time adds up to busy time. Full spans show passes that overlap',
    () => {
      model.toggleSpans();
    },
  );
  const header = html(
    'header',
    { tabindex: 0, 'aria-label': 'Move the panel with the arrow keys' },
    html('h1', {}, 'gpulap'),
    status,
    detail,
    spans,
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
  const [result, drawResult] = createResult(model);
  const panel = html(
    'div',
    { class: 'panel', role: 'region', 'aria-label': 'GPU debug panel' },
    header,
    html('main', {}, notice, ...graphs.map((graph) => graph.element), result),
    corner,
  );

  let wanted = loadPlace(remembersPlace);
  let place = applyPlace(panel, wanted);

  function draw(): void {
    const fps = model.described?.fps;
    setText(
      status,
      [fps ? `${fps} fps` : 'no frames yet', model.frozen === undefined ? '' : ' · frozen'].join(
        '',
      ),
    );
    setText(detail, `Per ${model.detail}`);
    setText(spans, model.spans ? 'Full spans' : 'Own time');
    setText(notice, model.notice ?? '');
    notice.hidden = !model.notice;
    for (const graph of graphs) graph.draw(place.width - 2 * PADDING_PX, place.graphHeight);
    drawResult(place.width - 2 * PADDING_PX);
  }

  function relocate(): void {
    place = applyPlace(panel, wanted);
    draw();
  }

  for (const handle of [header, corner]) {
    onDrag(
      handle,
      () => {
        const from = { ...place, top: panel.offsetTop };
        return (x, y) => {
          wanted =
            handle === header
              ? { ...from, left: from.left + x, top: from.top + y }
              : {
                  ...from,
                  width: from.width + x,
                  graphHeight: from.graphHeight + y / SIDES.length,
                };
          relocate();
        };
      },
      () => {
        if (remembersPlace) savePlace((wanted = place));
      },
    );
  }

  const host = document.createElement('gpulap-panel');
  const root = host.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];
  root.append(panel);
  for (const type of OWN_EVENTS)
    host.addEventListener(
      type,
      (event) => {
        event.stopPropagation();
      },
      { passive: true },
    );
  // Beside the body, which may not exist yet, and whose children belong to the program.
  document.documentElement.append(host);
  addEventListener('resize', relocate);
  const stopWatching = model.watch(draw);
  draw();
  return () => {
    stopWatching();
    removeEventListener('resize', relocate);
    host.remove();
  };
}
