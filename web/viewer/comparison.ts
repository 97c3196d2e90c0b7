// Two runs side by side: the verdicts of `gpulap compare`, and the way from a row to its frames.
import { html, svg } from '../panel/dom.js';
import { nameOf, time } from './format.js';
import { ask, Latest } from './link.js';
import type { ComparedRow, Comparison, Distributions } from './replies.js';
import { goTo, selectFrame } from './selection.js';
import { markJump, state, update, watch } from './state.js';
import { FIRST_ROWS, heading, moreRows, tableOf } from './tables.js';
import { button, empty, numberCell, refill } from './widgets.js';

const REASONS: Record<string, string> = {
  noise: 'within noise',
  too_small: 'too small to matter',
  with_the_rest: 'moved with the rest',
  bursts: 'only in bursts',
  too_few: 'too few to judge',
  one_side: 'measured in one run',
  stalls: 'stalls',
  through_child: 'through a part inside it',
};

type Run = 'base' | 'new';
type Result = Comparison['result'];

let onShown: (() => void) | undefined;

/** Shows the other run. What was chosen by its time means nothing there. */
export function chooseRun(run: string): Promise<void> {
  if (run === state.run) return Promise.resolve();
  markJump();
  update({ run, view: null, span: null, frame: null, interval: null, during: null, segment: -1 });
  return new Promise((resolve) => (onShown = resolve));
}

/** Goes to the frame where the row took longest after the warm-up, and marks its spans. With no frames, to its first span. */
async function visit(row: ComparedRow, run: Run, result: Result): Promise<void> {
  const name = row.kind === 'total' ? '' : (run === 'base' && row.base_name) || row.name;
  await chooseRun(run);
  update({ search: name });
  const skip = result[run][0]?.warm_up;
  const { frame } =
    skip !== undefined ? await ask('frame', { worst: true, skip, part: name, side: row.side }) : {};
  if (frame) return selectFrame(frame);
  const { found } = name ? await ask('search', { text: name }) : {};
  if (found) goTo(found);
}

/** The base run stands on the axis, and the new one hangs under it. */
function plotOf(plot: Distributions | undefined): HTMLElement {
  if (!plot?.base.length) return html('td');
  const bars = (side: 'base' | 'new', way: number): SVGElement =>
    svg('path', {
      class: side,
      d: plot[side]
        .map((height, bin) =>
          height ? `M${bin} ${way * 0.5}h0.9v${way * (1 + 12 * height)}h-0.9z` : '',
        )
        .join(''),
    });
  const picture = svg(
    'svg',
    {
      viewBox: `0 -14 ${plot.base.length} 28`,
      preserveAspectRatio: 'none',
      role: 'img',
      'aria-label': 'Both distributions',
    },
    bars('base', -1),
    bars('new', 1),
  );
  return html(
    'td',
    { class: 'both' },
    html(
      'div',
      {},
      html('small', {}, time(plot.from_ns)),
      picture,
      html('small', {}, time(plot.to_ns)),
    ),
  );
}

function rowOf(row: ComparedRow, plot: Distributions | undefined, result: Result): HTMLElement {
  const signed = (percent: number | null): string =>
    percent === null
      ? '–'
      : `${percent <= -0.05 ? '−' : percent < 0.05 ? '' : '+'}${Math.abs(percent).toFixed(1)}%`;
  const timeCell = (run: Run, ms: number | null): HTMLElement => {
    const ns = ms === null ? null : Math.round(ms * 1e6);
    const cell = numberCell(time(ns), ns);
    const title =
      result.per === 'frame'
        ? `Go to its longest frame in the ${run} run`
        : `Find it in the ${run} run`;
    if (ns === null) return cell;
    const link = button(time(ns), title, () => void visit(row, run, result), 'link');
    link.dataset.key = `${run} ${row.side} ${row.name}`;
    cell.replaceChildren(link);
    return cell;
  };
  const [low, high] = row.interval_percent;
  const reason = REASONS[row.reason ?? ''] ?? '';
  return html(
    'tr',
    { class: `${row.verdict} ${row.kind}` },
    html(
      'th',
      { scope: 'row', title: row.base_name ? `${row.name}\nwas ${row.base_name}` : row.name },
      html('small', {}, row.kind === 'total' ? '' : (row.side?.toUpperCase() ?? '')),
      nameOf(row.name),
    ),
    timeCell('base', row.base_ms),
    timeCell('new', row.new_ms),
    html(
      'td',
      { title: low === null ? '' : `Between ${signed(low)} and ${signed(high)}` },
      signed(row.change_percent),
    ),
    html(
      'td',
      { class: 'outcome', title: reason },
      html('b', {}, row.verdict),
      html('small', {}, reason),
    ),
    plotOf(plot),
  );
}

export function createComparison(): HTMLElement {
  const pane = html('div', { class: 'table comparison' });
  let shown: Comparison | undefined;
  let limit = FIRST_ROWS;
  function draw(): void {
    if (!shown)
      return refill(
        pane,
        empty('Profiles with no times get no verdicts. The flame graph shows what changed.'),
      );
    const { result, histograms } = shown;
    const rows = [...result.totals, ...result.parts]
      .map((row, i) => ({ row, plot: histograms[i] }))
      .filter(({ row }) => row.name.toLowerCase().includes(state.text.toLowerCase()));
    const headings = [
      heading('compared', `Mean time per ${result.per}`),
      heading('base', 'Base'),
      heading('new', 'New'),
      heading('change', 'Change'),
      heading('outcome', 'Verdict'),
      heading('both', 'Distributions: base above, new below'),
    ];
    refill(
      pane,
      html('p', { class: `headline ${result.verdict}` }, result.summary),
      ...[...result.failures, ...result.warnings].map(({ text }) =>
        html('p', { class: 'warning' }, text),
      ),
      tableOf(
        'Comparison',
        headings,
        rows.slice(0, limit).map(({ row, plot }) => rowOf(row, plot, result)),
      ),
      ...moreRows(Math.min(limit, rows.length), rows.length, (more) => {
        limit = more;
        draw();
      }),
    );
  }
  const requests = new Latest(
    'comparison',
    ({ comparison }) => {
      shown = comparison;
      draw();
    },
    { element: pane },
  );
  watch(['tab', 'outline'], () => state.tab === 'comparison' && requests.want({}));
  watch(['text'], () => shown && draw());
  watch(['outline'], () => onShown?.());
  return pane;
}
