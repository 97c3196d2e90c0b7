// The analysis tab: a table by any dimension, a histogram of durations, and time buckets.
import { html, setText } from '../panel/dom.js';
import { Chart } from './charts.js';
import { count, counted, exactTime, nameOf, time } from './format.js';
import { ask, Latest } from './link.js';
import type { Group, Range, Reply, Totals } from './replies.js';
import {
  binEdges,
  chosenKind,
  hasDurations,
  scopeBar,
  scopeRequest,
  toggleFilter,
  watchScope,
} from './scope.js';
import { state, trace, update, watch } from './state.js';
import { actOn, FIRST_ROWS, heading, moreRows, saveCsv, tableOf } from './tables.js';
import { empty, numberCell, refill, select, setOptions, swatch, switchButton } from './widgets.js';

const DIMENSIONS = [
  'name',
  'function',
  'category',
  'group',
  'classification',
  'thread',
  'process',
  'lane',
  'depth',
];
const COLUMNS: [keyof Totals, string][] = [
  ['count', 'Count'],
  ['sum_ns', 'Total'],
  ['self_ns', 'Self'],
  ['mean_ns', 'Mean'],
  ['min_ns', 'Min'],
  ['max_ns', 'Max'],
];
const PERCENTILES: typeof COLUMNS = [
  ['p50_ns', 'p50'],
  ['p95_ns', 'p95'],
  ['p99_ns', 'p99'],
];
/** A sample has only a self time, and a total per frame has none. */
const LEFT_OUT: Record<string, keyof Totals> = { samples: 'sum_ns', totals: 'self_ns' };
const BACK_ENDS: Record<string, string> = {
  cpu: 'on the CPU',
  gpu: 'on the GPU',
  stored: 'stored totals',
};
const BUCKETS = 120;

const columns = (): typeof COLUMNS =>
  hasDurations()
    ? [...COLUMNS, ...(state.percentiles ? PERCENTILES : [])].filter(
        ([column]) => column !== LEFT_OUT[chosenKind()],
      )
    : COLUMNS.slice(0, 1);
const dimension = (): string =>
  DIMENSIONS.includes(state.by) || /^arg:./.test(state.by) ? state.by : 'name';
const dimensions = (): string[] => [
  ...new Set([...DIMENSIONS, ...trace.arguments.map((key) => `arg:${key}`).sort(), dimension()]),
];
const sortColumn = (): string =>
  state.sort === 'key'
    ? 'key'
    : ((columns().find(([column]) => column === state.sort) ?? columns()[1])?.[0] ?? 'count');

function headerCell(column: string, title: string): HTMLElement {
  const isSorted = sortColumn() === column;
  return heading(column, title, {
    ...(isSorted && { order: (column === 'key') === state.reverse ? 'descending' : 'ascending' }),
    onSort: () => update({ sort: column, reverse: isSorted && !state.reverse }),
  });
}

function cells(totals: Totals, most?: Totals): HTMLElement[] {
  return columns().map(([column]) => {
    const value = totals[column];
    const hasBar = most && (column === 'sum_ns' || column === 'self_ns');
    const cell = numberCell(
      column === 'count' ? count(totals.count) : time(value),
      value,
      hasBar ? (value ?? 0) / (most[column] || 1) : 0,
    );
    cell.className = column;
    return cell;
  });
}

function groupRow(group: Group, most: Totals): HTMLElement {
  const filter = { by: dimension(), id: group.id, label: group.key };
  const isChosen = state.filters.some(({ by, id }) => by === filter.by && id === filter.id);
  const row = html(
    'tr',
    { 'aria-selected': String(isChosen), 'data-id': group.id, 'data-key': group.id },
    html(
      'th',
      { scope: 'row', title: group.key },
      ...(group.colour === undefined ? [] : [swatch(group.colour)]),
      filter.by.startsWith('arg:') ? group.key || '(none)' : nameOf(group.key),
    ),
    ...cells(group, most),
  );
  actOn(row, (event) => toggleFilter(filter, event.ctrlKey || event.metaKey || event.shiftKey));
  if (filter.by === 'name') row.ondblclick = () => update({ search: group.key.replace(/…$/, '') });
  return row;
}

export class Analysis {
  readonly element: HTMLElement;
  readonly tools: HTMLElement;
  private readonly tableBox = html('div', { class: 'table' });
  readonly footnote = html('small', { class: 'backend' });
  private readonly histogram = new Chart('Durations');
  private readonly buckets = new Chart('Over time');
  private limit = FIRST_ROWS;
  private shown: { histogram?: Reply<'histogram'>; buckets?: Reply<'buckets'> } = {};

  private readonly tableRequests = new Latest('table', (reply) => this.showTable(reply), {
    caches: true,
    element: this.tableBox,
    onError: (message) => this.tableBox.replaceChildren(empty(message)),
  });
  private readonly histogramRequests = new Latest(
    'histogram',
    (reply) => this.showHistogram((this.shown.histogram = reply)),
    { caches: true, element: this.histogram.element, onError: () => this.showNoChart('histogram') },
  );
  private readonly bucketRequests = new Latest(
    'buckets',
    (reply) => this.showBuckets((this.shown.buckets = reply)),
    { caches: true, element: this.buckets.element, onError: () => this.showNoChart('buckets') },
  );

  constructor() {
    const by = select('Group by', (value) => update({ by: value }));
    this.tools = html(
      'div',
      { class: 'tools' },
      by,
      switchButton('percentiles', 'Percentiles', 'Add the p50, p95 and p99 of each row'),
    );
    this.element = html(
      'div',
      { class: 'analysis' },
      this.tableBox,
      html('div', { class: 'charts' }, this.histogram.element, this.buckets.element),
    );
    const all = [this.tableRequests, this.histogramRequests, this.bucketRequests];
    watchScope(
      'analysis',
      () => all.forEach((requests) => requests.hold()),
      () => this.refresh(),
    );
    watch(
      ['by', 'sort', 'reverse', 'text', 'percentiles'],
      () => state.tab === 'analysis' && this.refresh(),
    );
    watch(['outline', 'by'], () => {
      setOptions(
        by,
        dimensions().map((each) => [each, `by ${each}`]),
        dimension(),
      );
    });
    watch(['filters'], () => {
      for (const row of this.tableBox.querySelectorAll<HTMLElement>('[data-id]'))
        row.ariaSelected = String(
          state.filters.some(({ by, id }) => by === dimension() && String(id) === row.dataset.id),
        );
    });
    watch(['bins'], () => this.shown.histogram && this.showHistogram(this.shown.histogram));
    watch(['during'], () => this.shown.buckets && this.showBuckets(this.shown.buckets));
  }

  async save(): Promise<void> {
    saveCsv(
      dimension().replace(':', '-'),
      await ask('table', { ...this.tableRequest(), csv: true }),
    );
  }

  private tableRequest(): object {
    const by = dimension();
    return {
      ...scopeRequest({ by }),
      by,
      sort: sortColumn(),
      reverse: state.reverse,
      percentiles: state.percentiles && hasDurations(),
      text: state.text,
      limit: this.limit,
    };
  }

  private refresh(): void {
    this.tableRequests.want(this.tableRequest());
    this.histogram.element.hidden = !hasDurations();
    this.histogramRequests.want(scopeRequest({ bins: true }));
    this.bucketRequests.want({ ...scopeRequest({ during: true }), count: BUCKETS });
  }

  private showNoChart(chart: 'histogram' | 'buckets'): void {
    this.shown[chart] = undefined;
    this[chart].showNothing('Not available for this choice.');
  }

  private showTable({
    groups,
    group_count: groupCount,
    total,
    backend,
    left_out: leftOut,
    gpu_problem: gpuProblem,
  }: Reply<'table'>): void {
    setText(
      this.footnote,
      `${counted(total.count, 'row')} · ${BACK_ENDS[backend] ?? backend}${leftOut ? ` · ${count(leftOut)} damaged rows left out` : ''}`,
    );
    this.footnote.classList.toggle('bad', Boolean(leftOut || gpuProblem));
    this.footnote.title = gpuProblem ? `The CPU does the work, as ${gpuProblem}.` : '';
    if (gpuProblem) setText(this.footnote, `${this.footnote.textContent}, as the GPU failed`);
    if (!groups.length)
      return this.tableBox.replaceChildren(
        empty('No rows match. Widen the scope, or remove a filter.'),
      );
    const most = {
      ...total,
      sum_ns: Math.max(...groups.map((each) => each.sum_ns ?? 0)),
      self_ns: Math.max(...groups.map((each) => each.self_ns ?? 0)),
    };
    const title = dimension().replace(/^(?!arg:)./, (first) => first.toUpperCase());
    const table = tableOf(
      'Totals',
      [headerCell('key', title), ...columns().map(([column, words]) => headerCell(column, words))],
      groups.map((group) => groupRow(group, most)),
    );
    table.append(
      html(
        'tfoot',
        {},
        html('tr', {}, html('th', { scope: 'row' }, `All ${count(groupCount)}`), ...cells(total)),
      ),
    );
    const showMore = (limit: number): void => {
      this.limit = limit;
      this.refresh();
    };
    refill(this.tableBox, table, ...moreRows(groups.length, groupCount, showMore));
  }

  private showHistogram({ count: counts, edges_ns: edges }: Reply<'histogram'>): void {
    binEdges.splice(0, Infinity, ...edges);
    if (state.bins) scopeBar.redraw();
    const first = Math.max(0, counts.findIndex(Boolean));
    const values = counts.slice(first, Math.max(...counts.map((each, i) => (each ? i : 0))) + 1);
    const edge = (bar: number): string => exactTime(edges[first + bar] ?? 2 ** 63);
    const steps = [4, 3, 2].find((each) => values.length % each === 0) ?? 1;
    this.histogram.show({
      values,
      note: `count, up to ${count(Math.max(...values))}`,
      brushed: state.bins && [state.bins[0] - first, state.bins[1] - first],
      ticks: Array.from({ length: steps + 1 }, (_, i) => edge((i * values.length) / steps)),
      describe: (bar) => [`${edge(bar)} to ${edge(bar + 1)}`, count(values[bar] ?? 0)],
      onBrush: (bars) => update({ bins: bars && [first + bars[0], first + bars[1]] }),
    });
  }

  private showBuckets({
    count: counts,
    duration_ns: durations,
    edges_ns: edges,
  }: Reply<'buckets'>): void {
    const values = hasDurations() ? durations.map((ns) => ns ?? 0) : counts;
    const at = (bar: number): number => edges[bar] ?? 0;
    const place = (bar: number): string =>
      exactTime(at(bar), Math.max((at(counts.length) - at(0)) / 100, 1), at(counts.length));
    const { during } = state;
    this.buckets.show({
      values,
      note: hasDurations()
        ? `time in spans, up to ${time(Math.max(...values))}`
        : `count, up to ${count(Math.max(...values))}`,
      brushed:
        during &&
        ([
          edges.filter((ns) => ns < during[0]).length,
          edges.filter((ns) => ns < during[1]).length - 1,
        ] as Range),
      ticks: [0, counts.length / 2, counts.length].map(place),
      describe: (bar) => [
        `${place(bar)} to ${place(bar + 1)}`,
        `${count(counts[bar] ?? 0)}${hasDurations() ? ` · ${time(durations[bar])}` : ''}`,
      ],
      onBrush: (bars) => update({ during: bars && [at(bars[0]), at(bars[1] + 1)] }),
    });
  }
}
