// The pane of the selected span or frame.
import { html } from '../panel/dom.js';
import { showFunction } from './calls.js';
import { causesTable } from './causes.js';
import { change, count, exactTime, nameOf, percent, time } from './format.js';
import { COUNTER_NOTES, describeValue } from './gestures.js';
import { frameTitle, frameTraits } from './overview.js';
import { FRAME, type ArrowEnd, type Frame, type Place } from './replies.js';
import { processLabel, processOf, threadLabel, threadOf } from './rows.js';
import { goTo, goToFrame, goToEnd, selection } from './selection.js';
import { trace, update } from './state.js';
import { jumpTo } from './viewport.js';
import { button, empty, facts, numberCell, refill, swatch, type Child } from './widgets.js';

export function measureRange({ start, duration }: { start: number; duration: number }): void {
  update({ interval: [start, start + Math.max(duration, 1)], scope: 'interval', during: null });
}

function heading(
  title: Child[],
  range: { start: number; duration: number },
  ...more: HTMLElement[]
): HTMLElement {
  return html(
    'header',
    {},
    html('h2', {}, ...title),
    ...more,
    button('Zoom', 'Zoom to it (F)', () => jumpTo(range)),
    button('Measure', 'Analyse its time (M)', () => measureRange(range)),
    button('✕', 'Close (Esc)', () => update({ span: null, frame: null }), 'icon'),
  );
}

const section = (title: string, content: Child[]): Child[] =>
  content.length ? [html('h3', {}, title), ...content] : [];

function placeLink(
  place: Pick<Place, 'duration'>,
  name: string,
  onClick: () => void,
  prefix = '',
): HTMLElement {
  return html(
    'div',
    { class: 'place' },
    prefix,
    button(nameOf(name), name, onClick, 'link'),
    html('small', {}, time(place.duration)),
  );
}

function spanDetails({ row, track, lane, value }: NonNullable<typeof selection.span>): Child[] {
  const hasLength = !['counters', 'instants', 'unclosed'].includes(track.kind);
  const note = row.merged
    ? `${count(row.merged)} short spans, merged to shorten this report. The name is the longest's.`
    : track.kind === 'stacks'
      ? 'Sampled: its start and length are estimates.'
      : track.kind === 'unclosed'
        ? 'It has no end. It is drawn to the end of the trace, and is in no total.'
        : COUNTER_NOTES[row.classification];
  const isHere = (end: ArrowEnd): boolean =>
    end.lane === lane && end.start === row.start && end.rank === row.rank;
  const flows = selection.arrows.slice(0, 50).map(({ tail, head }) => {
    const end = isHere(tail) ? head : tail;
    return placeLink(
      { duration: end.duration ?? 0 },
      end.name ?? 'no span',
      () => goToEnd(end),
      isHere(tail) ? 'to' : 'from',
    );
  });
  const texts = (row.arguments ?? []).map(([path, text, bytes]): [Child, Child] => [
    path,
    `${text || '""'}${bytes ? `… (${count(bytes)} bytes)` : ''}`,
  ]);
  const { function: id } = row;
  const kind = track.kind === 'stacks' ? 'samples' : track.kind;
  const around = (): void => {
    showFunction(id ?? 0, nameOf(row.name));
    update({ kind });
  };
  return [
    heading(
      [swatch(row.colour), nameOf(row.name)],
      row,
      ...(hasLength ? [button('Callers', 'Its callers and callees', around)] : []),
    ),
    html(
      'div',
      { class: 'content' },
      ...(note ? [html('p', { class: 'note' }, note)] : []),
      facts([
        ['Name', row.name.length > 24 && row.name],
        ['Value', value !== undefined && describeValue(track, value)],
        ['Duration', hasLength && exactTime(row.duration)],
        [
          'Self time',
          hasLength &&
            row.self !== undefined &&
            `${exactTime(row.self)} (${percent(row.self, row.duration)})`,
        ],
        ['Start', exactTime(row.start)],
        ['Category', row.category],
        [
          track.kind === 'stacks' ? 'Source' : 'Group',
          row.group !== row.category &&
            row.group &&
            `${row.group}${row.line ? `:${row.line}` : ''}`,
        ],
        ['Thread', `${threadLabel(threadOf(track))} in ${processLabel(processOf(track))}`],
      ]),
      ...section('Arguments', texts.length ? [facts(texts)] : []),
      ...section('Flows', flows),
      ...section(
        'Inside',
        (row.callers ?? []).map((caller) => placeLink(caller, caller.name, () => goTo(caller))),
      ),
    ),
  ];
}

function comparisonRow(
  name: Child[],
  ns: number,
  typicalNs: number | null,
  mostChangeNs: number,
): HTMLElement {
  const growthNs = typicalNs === null ? null : ns - typicalNs;
  const growth = numberCell(
    growthNs === null ? '–' : change(growthNs),
    growthNs,
    Math.abs(growthNs ?? 0) / (mostChangeNs || 1),
  );
  growth.className = (growthNs ?? 0) > 0 ? 'grew' : 'shrank';
  return html(
    'tr',
    {},
    html('th', { scope: 'row' }, ...name),
    numberCell(time(ns), ns),
    numberCell(time(typicalNs), typicalNs),
    growth,
  );
}

/** A part that is a pass of this frame leads to it: to the longest, if it ran several times. */
function partName({ passes = [] }: Frame, { name, side }: Frame['parts'][0]): HTMLElement {
  const [longest] = passes
    .filter((pass) => side === 'GPU' && pass.name === name)
    .sort((a, b) => b.duration - a.duration);
  return longest
    ? button(nameOf(name), `Go to ${name}`, () => goTo(longest), 'link')
    : html('span', { title: name }, nameOf(name));
}

function frameDetails(frame: Frame): Child[] {
  const totals: [string, number | null, number | null][] = [
    ['Frame time', frame.duration, frame.typical],
    ['GPU busy', frame.gpu, frame.typical_gpu],
    ['CPU in callbacks', frame.cpu, frame.typical_cpu],
  ];
  const mostChangeNs = Math.max(
    Math.abs(frame.duration - (frame.typical ?? 0)),
    ...frame.parts.map((part) => Math.abs(part.duration - (part.typical ?? 0))),
  );
  const traits = [...frameTraits(frame), ...(frame.markers ?? [])];
  const note = !frame.has_parts
    ? 'This report was shortened, and has the parts of its worst frames only.'
    : !frame.parts.length
      ? 'Nothing was measured in this frame.'
      : `Typical is the ${frame.typical_is_of_gaps ? 'mean of the frames that were not kept' : "median over this segment's frames"}. ${trace.is_capture ? 'GPU parts are own times; CPU parts are inclusive.' : 'Parts are self times within the frame.'}`;
  return [
    heading(
      [frameTitle(frame)],
      frame,
      button('‹', 'Previous frame ([)', () => void goToFrame({ step: -1 }), 'icon'),
      button('›', 'Next frame (])', () => void goToFrame({ step: 1 }), 'icon'),
    ),
    html(
      'div',
      { class: 'content' },
      html(
        'div',
        { class: 'traits' },
        ...traits.map((trait, i) =>
          html(
            'span',
            { class: !i && frame.flags & FRAME.overBudget ? 'chip bad' : 'chip' },
            trait,
          ),
        ),
      ),
      ...causesTable(frame),
      html(
        'table',
        { 'aria-label': 'Against a typical frame' },
        html(
          'thead',
          {},
          html(
            'tr',
            {},
            ...['Part', 'This frame', 'Typical', 'Change'].map((title) =>
              html('th', { scope: 'col' }, title),
            ),
          ),
        ),
        html(
          'tbody',
          { class: 'totals' },
          ...totals.flatMap(([name, ns, typicalNs]) =>
            ns === null ? [] : [comparisonRow([name], ns, typicalNs, mostChangeNs)],
          ),
        ),
        html(
          'tbody',
          {},
          ...frame.parts.map((part) =>
            comparisonRow(
              [html('small', {}, part.side), partName(frame, part)],
              part.duration,
              part.typical,
              mostChangeNs,
            ),
          ),
        ),
      ),
      empty(note),
    ),
  ];
}

export function createDetails(): HTMLElement {
  const pane = html('aside', { class: 'details', 'aria-label': 'Selection', hidden: '' });
  selection.listeners.push(() => {
    const { span, frame } = selection;
    pane.hidden = !span && !frame;
    refill(pane, ...(span ? spanDetails(span) : frame ? frameDetails(frame) : []));
  });
  return pane;
}
