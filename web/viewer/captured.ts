// The captured frame as a graph. A pass stands one column after the last that it waits for, with
// the resources that it writes under it, and a line from each resource that it reads.
import type { CapturedCommand, Dependency, FrameCapture, GpuResource } from '../api/types.js';
import { html, svg } from '../panel/dom.js';
import { describeCommand, ownTime, resourceName } from './captured_details.js';
import { counted, nameOf } from './format.js';
import { Latest } from './link.js';
import { state, watch } from './state.js';
import { empty, hideTooltip, showTooltip } from './widgets.js';

const [NODE_PX, COLUMN_PX, PASS_PX, RESOURCE_PX, MARGIN_PX] = [132, 168, 42, 21, 12];
const MOST_PASSES = 2000;
const MOST_NAMESAKES = 3;

/** One content of a resource: from the pass that wrote it, or from an earlier frame. */
interface Version {
  element: HTMLElement;
  column: number;
  /** Its height in its own column, then in each one that its line crosses. */
  ys: number[];
}

function columnsOf(commands: CapturedCommand[]): number[] {
  const columns: number[] = [];
  const lastWriters = new Map<number, number>();
  for (const { after, uses } of commands) {
    const written = uses
      .filter(({ access }) => access !== 'read')
      .map(({ resource }) => resource.id);
    const column =
      Math.max(
        -1,
        ...after.map(({ from }) => (from === undefined ? 0 : (columns[from] ?? 0))),
        ...written.map((id) => lastWriters.get(id) ?? -1),
      ) + 1;
    for (const id of written) lastWriters.set(id, column);
    columns.push(column);
  }
  return columns;
}

/** An engine may bind a buffer of one name for each of its objects. The first stands for all. */
function readsOf({ after }: CapturedCommand): Dependency[] {
  const byName = new Map<string, Dependency[]>();
  for (const read of after) {
    const key = `${read.from} ${resourceName(read.resource)}`;
    if (!byName.get(key)?.push(read)) byName.set(key, [read]);
  }
  return [...byName.values()].flatMap((reads) => {
    const [first] = reads;
    if (!first || first.from !== undefined || reads.length <= MOST_NAMESAKES) return reads;
    const label = `${reads.length} × ${resourceName(first.resource)}`;
    return [{ ...first, resource: { ...first.resource, id: -first.resource.id, label } }];
  });
}

function drawGraph(commands: CapturedCommand[], choose: (index: number) => void): HTMLElement {
  const columns = columnsOf(commands);
  const bottoms: number[] = [];
  const lines = svg('svg');
  const graph = html('div', { class: 'graph' }, lines);
  const versions = new Map<string, Version>();
  const mostMs = Math.max(...commands.map(({ ms }) => ms ?? 0));
  const xOf = (column: number): number => MARGIN_PX + column * COLUMN_PX;
  const take = (column: number, height: number): number =>
    (bottoms[column] = (bottoms[column] ?? 0) + height) - height;

  function place(element: HTMLElement, column: number, height: number, gap: number): number {
    const top = take(column, height + gap) + gap;
    Object.assign(element.style, {
      left: `${xOf(column)}px`,
      top: `${top}px`,
      width: `${NODE_PX}px`,
      height: `${height}px`,
    });
    graph.append(element);
    return top + height / 2;
  }
  function addVersion(resource: GpuResource, column: number, writer: number | undefined): Version {
    const origin = writer === undefined ? 'from an earlier frame' : `written by #${writer}`;
    const element = html(
      'div',
      {
        class: `resource ${resource.kind} ${writer === undefined ? 'earlier' : ''}`,
        title: `${resourceName(resource)}: ${resource.kind}, ${origin}`,
      },
      resourceName(resource),
    );
    const version = {
      element,
      column,
      ys: [place(element, column, RESOURCE_PX, writer === undefined ? MARGIN_PX : 4)],
    };
    versions.set(`${resource.id} ${writer}`, version);
    return version;
  }

  const passes = commands.map((command, index) => {
    const column = columns[index] ?? 0;
    const element = html(
      'div',
      { class: `pass ${command.kind}`, tabindex: 0, role: 'button' },
      html('b', {}, nameOf(command.displayName)),
      html(
        'small',
        {},
        `#${index} ${command.kind}`,
        html('span', {}, command.ms === undefined ? '' : ownTime(command)),
      ),
    );
    element.style.setProperty('--share', `${(100 * (command.ms ?? 0)) / (mostMs || 1)}%`);
    element.onclick = () => choose(index);
    element.onkeydown = ({ key }) => key === 'Enter' && choose(index);
    const y = place(element, column, PASS_PX, MARGIN_PX);
    for (const { resource, access } of command.uses)
      if (access !== 'read') addVersion(resource, column, index);
    return { command, element, column, y };
  });
  for (const { command, element, column, y } of passes) {
    const inputs = readsOf(command).flatMap(({ resource, from }) => {
      const version =
        versions.get(`${resource.id} ${from}`) ??
        addVersion(resource, Math.max(column - 1, 0), undefined);
      let [x, height] = [xOf(version.column) + NODE_PX, version.ys[0] ?? 0];
      let path = `M${x} ${height}`;
      for (let next = version.column + 1; next <= column; next++) {
        const nextHeight =
          next === column ? y : (version.ys[next - version.column] ??= take(next, 9) + 9);
        const middle = (x + xOf(next)) / 2;
        path += `C${middle} ${height} ${middle - 4} ${nextHeight} ${xOf(next) - 5} ${nextHeight}${next === column ? 'h4m-4 -3l4 3l-4 3' : `H${xOf(next) + NODE_PX}`}`;
        [x, height] = [xOf(next) + NODE_PX, nextHeight];
      }
      return [lines.appendChild(svg('path', { d: path })), version.element];
    });
    const light = (isLit: boolean): void =>
      inputs.forEach((input) => input.classList.toggle('lit', isLit));
    element.onpointerenter = element.onfocus = () => light(true);
    element.onpointerleave = element.onblur = () => {
      light(false);
      hideTooltip();
    };
    element.onpointermove = (event) =>
      showTooltip(
        event,
        html(
          'div',
          {},
          html('b', {}, nameOf(command.displayName)),
          html('span', {}, ownTime(command)),
        ),
        ...[
          ...command.pipelines.map((pipeline) => `pipeline ${pipeline}`),
          ...new Set(
            command.uses.map(
              ({ resource, access, assumed }) =>
                `${access}${assumed ? ' (assumed)' : ''} ${resourceName(resource)}`,
            ),
          ),
        ]
          .slice(0, 24)
          .map((line) => html('small', {}, line)),
      );
  }
  Object.assign(graph.style, {
    width: `${xOf(bottoms.length) - COLUMN_PX + NODE_PX + MARGIN_PX}px`,
    height: `${Math.max(0, ...bottoms.filter(Boolean)) + MARGIN_PX}px`,
  });
  return graph;
}

function drawCapture(segment: number, capture: FrameCapture, details: HTMLElement): HTMLElement[] {
  const { frame, timings, commands } = capture;
  const graph = drawGraph(commands.slice(0, MOST_PASSES), function choose(index) {
    const command = commands[index];
    for (const chosen of details.parentElement?.querySelectorAll('.chosen') ?? [])
      chosen.classList.remove('chosen');
    graph.querySelectorAll('.pass')[index]?.classList.add('chosen');
    details.replaceChildren(...(command ? describeCommand(capture, command, choose) : []));
    details.scrollTop = 0;
  });
  const cut = commands.length > MOST_PASSES ? `, of which the first ${MOST_PASSES} are drawn` : '';
  return [
    html(
      'h3',
      {},
      `Frame ${frame} of segment ${segment}`,
      html(
        'small',
        {},
        `${counted(commands.length, 'command')}${cut} · timings ${timings} · a dashed resource comes from an earlier frame · click a command to see what it is`,
      ),
    ),
    graph,
  ];
}

export function createCaptured(): HTMLElement {
  const frames = html('div', { class: 'frames' });
  const details = html('aside', { 'aria-label': 'The chosen command' });
  const pane = html('div', { class: 'captured' }, frames, details);
  let shown = '';
  const requests = new Latest(
    'captured',
    ({ captured = [] }) => {
      if (shown === (shown = JSON.stringify(captured))) return;
      const graphs = captured.flatMap(({ segment, capture }) => {
        try {
          return drawCapture(segment, capture, details);
        } catch {
          return [empty('A captured frame in this file is damaged, and cannot be drawn.')];
        }
      });
      details.replaceChildren();
      frames.replaceChildren(
        ...(graphs.length
          ? graphs
          : [
              empty(
                'This file has no captured frame. gpulap record captures one for each page or program that uses WebGPU.',
              ),
            ]),
      );
    },
    { element: pane, onError: (message) => frames.replaceChildren(empty(message)) },
  );
  watch(['tab', 'outline'], () => state.tab === 'captured' && requests.want({}));
  return pane;
}
