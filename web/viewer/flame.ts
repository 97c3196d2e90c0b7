// The flame graph and the bottom-up table, both of the analysis's scope.
import { html } from '../panel/dom.js';
import { count, counted, nameOf, percent, time } from './format.js';
import { ask, Latest } from './link.js';
import type { Reply } from './replies.js';
import { LANE_PX, processLabel, threadLabel } from './rows.js';
import { chosenKind, scopeRequest, toggleFilter, watchScope } from './scope.js';
import { state, trace, update, watch } from './state.js';
import { fillOf } from './theme.js';
import {
  button,
  empty,
  hideTooltip,
  numberCell,
  select,
  setOptions,
  showTooltip,
  swatch,
} from './widgets.js';

const PRUNED =
  'There are too many call paths to keep. The rarest count as their caller’s self time.';
const NOTHING = 'No time was measured here. Widen the scope, or choose spans or samples.';
const [FIRST_ROWS, MOST_ROWS] = [100, 5000];

const treeRequest = (): object => scopeRequest({ bins: true, by: 'name' });
const callNoun = (): string => (chosenKind() === 'samples' ? 'sample' : 'call');
const callName = (name: string): string =>
  name || (chosenKind() === 'samples' ? '(anonymous)' : nameOf(name));

export function createThreadChoice(): HTMLElement {
  const threads = select('Thread', (id) => {
    if (id)
      toggleFilter(
        { by: 'thread', id: Number(id), label: threads.selectedOptions[0]?.text ?? '' },
        false,
      );
    else update({ filters: state.filters.filter(({ by }) => by !== 'thread') });
  });
  watch(['outline', 'filters', 'kind'], () => {
    const kind = chosenKind() === 'samples' ? 'stacks' : chosenKind();
    const options = trace.tracks
      .filter((track) => track.kind === kind)
      .slice(0, 1000)
      .flatMap((track): [string, string][] => {
        const thread = trace.threads[track.thread];
        const process = thread && trace.processes.length > 1 && trace.processes[thread.process];
        return thread
          ? [
              [
                String(thread.key),
                `${threadLabel(thread)}${process ? ` · ${processLabel(process)}` : ''}`,
              ],
            ]
          : [];
      });
    setOptions(
      threads,
      [['', 'All threads'], ...options],
      String(state.filters.find(({ by }) => by === 'thread')?.id ?? ''),
    );
  });
  return html('div', { class: 'tools' }, threads);
}

function drawFlame(
  pane: HTMLElement,
  { boxes, focus_depth: focusDepth, total_ns: totalNs, pruned }: Reply<'flame'>,
): void {
  if (!totalNs) return pane.replaceChildren(empty(NOTHING));
  const focusNs = boxes[focusDepth]?.total_ns || 1;
  const graph = html('div', { class: 'boxes' });
  const path: number[] = [];
  const search = state.search.toLowerCase();
  for (const box of boxes) {
    path.length = Math.max(box.depth - 1, 0);
    if (box.depth) path.push(box.id);
    const [focus, name, share] = [
      [...path],
      box.depth ? callName(box.name) : 'All',
      Math.min(box.total_ns / focusNs, 1),
    ];
    const isFaint =
      box.depth < focusDepth || (box.depth > 0 && !box.name.toLowerCase().includes(search));
    const element = html(
      'div',
      { class: isFaint ? 'faint' : '', 'data-value': box.total_ns },
      share > 0.015 ? name : '',
    );
    if (share > 0.12) element.append(html('small', {}, time(box.total_ns)));
    Object.assign(element.style, {
      left: `${(100 * box.offset_ns) / focusNs}%`,
      width: `${100 * share}%`,
      top: `${box.depth * LANE_PX}px`,
      background: fillOf(box.colour),
    });
    element.onclick = () => update({ focus });
    element.onpointermove = (event) =>
      showTooltip(
        event,
        html(
          'div',
          {},
          swatch(box.colour),
          html('b', {}, name),
          html('span', {}, time(box.total_ns)),
        ),
        html(
          'small',
          {},
          `${percent(box.total_ns, totalNs)} of all · self ${time(box.self_ns)} · ${counted(box.count, callNoun())}`,
        ),
      );
    graph.append(element);
  }
  graph.style.height = `${(boxes.reduce((most, box) => Math.max(most, box.depth), 0) + 1) * LANE_PX}px`;
  graph.onpointerleave = hideTooltip;
  hideTooltip();
  pane.replaceChildren(graph, ...(pruned ? [empty(PRUNED)] : []));
}

export function createFlame(): HTMLElement {
  const pane = html('div', { class: 'flame' }, empty('Merging the call paths…'));
  let shown: Reply<'flame'> | undefined;
  const requests = new Latest('flame', (reply) => drawFlame(pane, (shown = reply)), {
    caches: true,
    element: pane,
    onError: (message) => {
      shown = undefined;
      pane.replaceChildren(empty(message));
    },
  });
  const refresh = (): void =>
    requests.want({ ...treeRequest(), path: state.focus, width: Math.round(innerWidth / 2) });
  watchScope('flame', () => requests.hold(), refresh);
  watch(['focus'], () => state.tab === 'flame' && refresh());
  watch(['search'], () => shown && drawFlame(pane, shown));
  return pane;
}

/** Rows for the callers of `path`. Each opens to show its own callers below it. */
function callerRows(reply: Reply<'callers'>, request: object, path: number[]): HTMLElement[] {
  return reply.rows.map((call) => {
    const name = html(
      'th',
      { scope: 'row', title: `${call.name}\n${call.group}`.trim() },
      swatch(call.colour),
      callName(call.name),
      html('small', {}, chosenKind() === 'samples' ? (call.group.split(/[/\\]/).pop() ?? '') : ''),
    );
    name.style.setProperty('--depth', String(path.length));
    const timeCells = (ns: number): HTMLElement[] => [
      numberCell(time(ns), ns),
      numberCell(percent(ns, reply.total_ns), null, ns / reply.total_ns),
    ];
    const row = html(
      'tr',
      {
        'aria-level': path.length + 1,
        ...(call.has_callers && { 'aria-expanded': 'false', tabindex: 0 }),
      },
      name,
      ...timeCells(call.self_ns),
      ...timeCells(call.total_ns),
      numberCell(count(call.count), call.count),
    );
    async function toggle(): Promise<void> {
      const opens = row.ariaExpanded === 'false';
      row.ariaExpanded = String(opens);
      const callers = opens
        ? await ask('callers', { ...request, path: [...path, call.id] })
        : undefined;
      while (Number(row.nextElementSibling?.ariaLevel) > path.length + 1)
        row.nextElementSibling?.remove();
      if (callers && row.ariaExpanded === 'true')
        row.after(...callerRows(callers, request, [...path, call.id]));
    }
    if (call.has_callers)
      row.onclick = () => void (getSelection()?.isCollapsed !== false && toggle());
    if (call.has_callers) row.onkeydown = (event) => void (event.key === 'Enter' && toggle());
    return row;
  });
}

export function createBottomUp(): HTMLElement {
  const pane = html('div', { class: 'table callers' }, empty('Merging the call paths…'));
  const choice = { sort: 'self_ns', limit: FIRST_ROWS };
  const choose = (change: Partial<typeof choice>): void =>
    requests.want({ ...treeRequest(), ...Object.assign(choice, change) });
  const header = (sort: string, title: string): HTMLElement =>
    html(
      'th',
      { scope: 'col', ...(choice.sort === sort && { 'aria-sort': 'descending' }) },
      button(title, `Sort by ${title.toLowerCase()}`, () => choose({ sort })),
    );
  const requests: Latest<'callers'> = new Latest(
    'callers',
    (reply, request) => {
      if (!reply.total_ns) return pane.replaceChildren(empty(NOTHING));
      const plain = (title: string): HTMLElement => html('th', { scope: 'col' }, title);
      const hasMore = reply.rows.length < reply.row_count && choice.limit < MOST_ROWS;
      pane.replaceChildren(
        html(
          'table',
          { role: 'treegrid', 'aria-label': 'Bottom-up' },
          html(
            'thead',
            {},
            html(
              'tr',
              {},
              plain('Name, then its callers'),
              header('self_ns', 'Self'),
              plain('of all'),
              header('total_ns', 'Total'),
              plain('of all'),
              plain(chosenKind() === 'samples' ? 'Samples' : 'Calls'),
            ),
          ),
          html('tbody', {}, ...callerRows(reply, request, [])),
        ),
        ...(hasMore
          ? [
              empty(
                button(
                  'Show more',
                  'Show more rows',
                  () => choose({ limit: choice.limit * 4 }),
                  'link',
                ),
              ),
            ]
          : []),
        ...(reply.pruned ? [empty(PRUNED)] : []),
      );
    },
    { caches: true, element: pane, onError: (message) => pane.replaceChildren(empty(message)) },
  );
  watchScope(
    'bottom-up',
    () => requests.hold(),
    () => choose({}),
  );
  return pane;
}
