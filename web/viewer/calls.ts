// The call paths as tables: bottom-up, top-down, and the callers and callees of one function.
import { html } from '../panel/dom.js';
import { count, nameOf, percent, time } from './format.js';
import { ask, Latest } from './link.js';
import type { Call, Reply } from './replies.js';
import { chosenKind, scopeRequest, watchScope } from './scope.js';
import { markJump, state, update, watch } from './state.js';
import { actOn, FIRST_ROWS, heading, moreRows, saveCsv, tableOf } from './tables.js';
import { button, empty, numberCell, refill, swatch } from './widgets.js';

export const PRUNED = 'There are too many call paths to keep, so the rarest are left out.';
export const NOTHING =
  'No time was measured here. Widen the scope, remove a filter, or choose spans or samples.';

export const callName = (name: string): string =>
  name || (chosenKind() === 'samples' ? '(anonymous)' : nameOf(name));

export const placeOf = ({ file, line }: Pick<Call, 'file' | 'line'>): string =>
  file && `${file}${line ? `:${line}` : ''}`;
export const shortPlaceOf = (call: Call): string =>
  placeOf({
    ...call,
    file:
      call.file
        .replace(/[?#].*|\/$/g, '')
        .split(/[/\\]/)
        .pop() ?? '',
  });

/** Opens the callers and callees of a function. */
export function showFunction(id: number, label: string): void {
  markJump();
  update({
    subject: { by: 'function', id, label: label.slice(0, 200) },
    tab: 'function',
    folded: state.folded.filter((pane) => pane !== 'panel'),
  });
}
export const showCall = (call: Call): void =>
  showFunction(call.id, `${callName(call.name)} ${placeOf(call)}`.trim());

interface Listing {
  relation: 'callers' | 'callees' | 'children';
  label: string;
  firstHeading: string;
  /** The column that it is first sorted by. */
  sort: string;
}

export class CallTable {
  readonly element = html('div', { class: 'table callers' }, empty('Merging the call paths…'));
  readonly requests: Latest<'calls'>;
  /** The path that every row's starts with. */
  root: number[] = [];
  private limit = FIRST_ROWS;
  /** The paths of the opened rows. They stay open when the table is filled anew. */
  private readonly opened = new Set<string>();
  private shown?: [Reply<'calls'>, object];
  private readonly below = new Map<string, Promise<Reply<'calls'> | Error>>();
  private drawCount = 0;

  constructor(private readonly listing: Listing) {
    this.requests = new Latest(
      'calls',
      (reply, request) => {
        this.shown = [reply, request];
        this.below.clear();
        void this.draw();
      },
      {
        caches: true,
        element: this.element,
        onError: (message) => {
          this.drawCount++;
          refill(this.element, empty(message));
        },
      },
    );
  }

  refresh(): void {
    this.requests.want(this.request());
  }

  async save(): Promise<void> {
    const reply = await ask('calls', { ...this.request(), csv: true });
    saveCsv(this.listing.label.toLowerCase(), reply);
  }

  private request(): object {
    const { relation, sort } = this.listing;
    return {
      ...scopeRequest(),
      relation,
      sort,
      path: this.root,
      text: state.text,
      limit: this.limit,
    };
  }

  private rowOf(call: Reply<'calls'>['rows'][0], path: number[], totalNs: number): HTMLElement {
    const key = path.join();
    const name = html(
      'th',
      { scope: 'row', title: `${call.name}\n${placeOf(call)}`.trim() },
      swatch(call.colour),
      callName(call.name),
      html('small', {}, shortPlaceOf(call)),
      button('', 'Its callers and callees', () => showCall(call), 'icon around'),
    );
    const depth = path.length - this.root.length - 1;
    name.style.setProperty('--depth', String(depth));
    const timeCells = (ns: number): HTMLElement[] => [
      numberCell(time(ns), ns),
      numberCell(percent(ns, totalNs), null, ns / totalNs),
    ];
    const opens = call.opens && this.listing.relation !== 'callees';
    const row = html(
      'tr',
      {
        'aria-level': depth + 1,
        'data-key': key,
        ...(opens && { 'aria-expanded': String(this.opened.has(key)) }),
      },
      name,
      ...timeCells(call.self_ns),
      ...timeCells(call.total_ns),
      numberCell(count(call.count), call.count),
    );
    actOn(row, () => {
      if (!opens) return showCall(call);
      if (!this.opened.delete(key)) this.opened.add(key);
      void this.draw();
    });
    return row;
  }

  /** Each opened row is followed by its own rows. */
  private async rowsOf(
    reply: Reply<'calls'>,
    request: object,
    above: number[],
  ): Promise<HTMLElement[]> {
    const groups = reply.rows.map(async (call) => {
      const path = [...above, call.id];
      const [row, key] = [this.rowOf(call, path, reply.total_ns), path.join()];
      if (row.getAttribute('aria-expanded') !== 'true') return [row];
      // Only the top-down table filters the rows under a row.
      const text = this.listing.relation === 'children' ? state.text : '';
      const asked =
        this.below.get(key) ??
        ask('calls', { ...request, path, text }).catch((error: unknown) => error as Error);
      this.below.set(key, asked);
      const below = await asked;
      const note = (words: string): HTMLElement =>
        html('tr', {}, html('td', { colspan: 6, class: 'note' }, words));
      if (below instanceof Error) return [row, note(below.message)];
      const rest = below.row_count - below.rows.length;
      return [
        row,
        ...(await this.rowsOf(below, request, path)),
        ...(rest ? [note(`and ${count(rest)} more`)] : []),
      ];
    });
    return (await Promise.all(groups)).flat();
  }

  private async draw(): Promise<void> {
    if (!this.shown) return;
    const [[reply, request], turn] = [this.shown, ++this.drawCount];
    if (!reply.total_ns) return refill(this.element, empty(NOTHING));
    const rows = await this.rowsOf(reply, request, this.root);
    if (turn !== this.drawCount) return;
    const sorted = (sort: string, title: string): HTMLElement =>
      heading(sort, title, {
        ...(this.listing.sort === sort && { order: 'descending' }),
        onSort: () => {
          this.listing.sort = sort;
          this.refresh();
        },
      });
    const table = tableOf(
      this.listing.label,
      [
        heading('call', this.listing.firstHeading),
        sorted('self_ns', 'Self'),
        heading('share', 'of all'),
        sorted('total_ns', 'Total'),
        heading('share', 'of all'),
        sorted('count', chosenKind() === 'samples' ? 'Samples' : 'Calls'),
      ],
      rows,
    );
    table.role = 'treegrid';
    const showMore = (limit: number): void => {
      this.limit = limit;
      this.refresh();
    };
    refill(
      this.element,
      table,
      ...(rows.length
        ? []
        : [empty(state.text ? 'No function has such a name.' : 'There are none.')]),
      ...moreRows(reply.rows.length, reply.row_count, showMore),
      ...(reply.pruned ? [empty(PRUNED)] : []),
    );
  }
}

export interface Pane {
  element: HTMLElement;
  /** Saves its table as CSV. */
  save?: () => Promise<void>;
}

function follow(tab: string, tables: CallTable[], refresh: () => void): void {
  watchScope(tab, () => tables.forEach(({ requests }) => requests.hold()), refresh);
  watch(['text', 'subject'], () => state.tab === tab && refresh());
}

function createTree(tab: string, listing: Listing): Pane {
  const table = new CallTable(listing);
  follow(tab, [table], () => table.refresh());
  return table;
}

export const createBottomUp = (): Pane =>
  createTree('bottom-up', {
    relation: 'callers',
    label: 'Bottom-up',
    firstHeading: 'Function, then its callers',
    sort: 'self_ns',
  });

export const createTopDown = (): Pane =>
  createTree('top-down', {
    relation: 'children',
    label: 'Top-down',
    firstHeading: 'Function, then what it calls',
    sort: 'total_ns',
  });

export function createFunction(): Pane {
  const title = html('h3');
  const tables = [
    new CallTable({
      relation: 'callers',
      label: 'Callers',
      firstHeading: 'Called by',
      sort: 'total_ns',
    }),
    new CallTable({
      relation: 'callees',
      label: 'Callees',
      firstHeading: 'Calls',
      sort: 'total_ns',
    }),
  ];
  follow('function', tables, () => {
    title.textContent = state.subject?.label ?? '';
    for (const table of tables) {
      table.root = [state.subject?.id ?? -1];
      table.refresh();
    }
  });
  return {
    element: html(
      'div',
      { class: 'function' },
      title,
      html('div', {}, ...tables.map(({ element }) => element)),
    ),
    save: async () => void (await Promise.all(tables.map((table) => table.save()))),
  };
}
