// What one command of the captured frame is: its targets, its draws or dispatches, its shaders, and
// where each thing that it reads comes from.
import type {
  CapturedCall,
  CapturedCommand,
  CapturedTarget,
  Dependency,
  FrameCapture,
  GpuResource,
} from '../api/types.js';
import { html } from '../panel/dom.js';
import { count, counted, nameOf, time } from './format.js';
import { button, type Child } from './widgets.js';

export const resourceName = ({ label, kind, id }: GpuResource): string => label || `${kind} ${id}`;
export const ownTime = ({ ms }: { ms?: number }): string =>
  ms === undefined ? 'not timed' : time(Math.round(ms * 1e6));

function section(title: string, children: Child[]): HTMLElement[] {
  return children.length
    ? [
        html('h4', {}, title),
        ...children.map((child) =>
          typeof child === 'string' ? html('p', {}, child) : html('div', {}, child),
        ),
      ]
    : [];
}

function describeTarget({
  role,
  label,
  format,
  width,
  height,
  samples = 1,
}: CapturedTarget): string {
  const facts = [
    label && `“${label}”`,
    width && `${width}×${height ?? 1}`,
    format,
    samples > 1 && `${samples} samples`,
  ];
  return `${role}: ${facts.filter(Boolean).join(', ') || 'unknown'}`;
}

function sizeOf({ workgroups, vertices, instances, bundled, triangles }: CapturedCall): string {
  if (workgroups) return `${workgroups.map(count).join(' × ')} workgroups`;
  const facts = [
    bundled && counted(bundled, 'draw'),
    vertices && `${count(vertices)} vertices`,
    instances && instances > 1 && counted(instances, 'instance'),
    triangles && counted(triangles, 'triangle'),
  ];
  return facts.filter(Boolean).join(', ') || 'indirect, or empty';
}

function listCalls({ calls = [], callCount = 0, kind }: CapturedCommand): HTMLElement[] {
  const isTimed = calls.some(({ ms }) => ms !== undefined);
  const rows = [...calls]
    .sort((a, b) => (b.ms ?? 0) - (a.ms ?? 0))
    .map((call) =>
      html(
        'tr',
        {},
        html('td', {}, `${call.number}`),
        html(
          'td',
          {},
          nameOf(call.pipeline ?? ''),
          html('small', {}, [call.label, sizeOf(call)].filter(Boolean).join(' · ')),
        ),
        html('td', {}, isTimed ? ownTime(call) : ''),
      ),
    );
  const all =
    kind === 'render'
      ? counted(callCount, 'draw')
      : `${count(callCount)} ${callCount === 1 ? 'dispatch' : 'dispatches'}`;
  const notes = [
    calls.length < callCount && `${count(calls.length)} listed`,
    isTimed && callCount > 1 && 'estimated, dearest first',
  ];
  return section(
    [all, ...notes].filter(Boolean).join(' · '),
    rows.length ? [html('table', {}, ...rows)] : [],
  );
}

function listShaders(
  { stages = [], sources }: FrameCapture,
  { pipelines, calls = [] }: CapturedCommand,
): HTMLElement[] {
  const byCost = [...calls]
    .sort((a, b) => (b.ms ?? 0) - (a.ms ?? 0))
    .map(({ pipeline }) => pipeline);
  const items = [...new Set([...byCost, ...pipelines])].flatMap((pipeline) =>
    stages
      .filter((stage) => stage.pipeline === pipeline)
      .map(({ stage, entryPoint, shader, source }) => {
        const title = `${nameOf(pipeline ?? '')}, ${stage}: ${entryPoint || 'unknown'}()${shader ? ` in “${shader}”` : ''}`;
        const code = source === undefined ? undefined : sources?.[source];
        return code === undefined
          ? title
          : html('details', {}, html('summary', {}, title), html('pre', {}, code));
      }),
  );
  if (items.length && !sources) items.push('Record with --shaders to see their source here.');
  return section('Entry points', items);
}

/** `choose` shows another command. */
export function describeCommand(
  capture: FrameCapture,
  command: CapturedCommand,
  choose: (index: number) => void,
): HTMLElement[] {
  const { commands } = capture;
  const link = (index: number): HTMLElement =>
    button(`#${index} ${nameOf(commands[index]?.displayName ?? '')}`, 'Show that command', () => {
      choose(index);
    });
  function describeRead({ resource, from }: Dependency): HTMLElement {
    const name = resourceName(resource);
    if (from !== undefined) return html('p', {}, `${name}, written by `, link(from));
    const later = commands
      .filter(({ uses }) =>
        uses.some((use) => use.resource.id === resource.id && use.access !== 'read'),
      )
      .pop();
    return later
      ? html('p', {}, `${name}, from an earlier frame. This frame writes it in `, link(later.index))
      : html('p', {}, `${name}, from before this frame`);
  }
  const written = command.uses.filter(({ access }) => access !== 'read');
  const reads = [...command.after].sort(
    (a, b) => +(a.from === undefined) - +(b.from === undefined),
  );
  return [
    html(
      'h3',
      {},
      nameOf(command.displayName),
      html('small', {}, `#${command.index} ${command.kind} · ${ownTime(command)}`),
    ),
    ...(command.wholeBecause
      ? [html('p', {}, `It was not divided into draws, because ${command.wholeBecause}.`)]
      : []),
    ...section('Targets', (command.targets ?? []).map(describeTarget)),
    ...listCalls(command),
    ...listShaders(capture, command),
    ...section('Reads', reads.map(describeRead)),
    ...section(
      'Writes',
      written.map(
        ({ resource, assumed }) => resourceName(resource) + (assumed ? ' (assumed)' : ''),
      ),
    ),
  ];
}
