// The flame graph of the analysis's scope. With two runs, its colours can show what changed.
import { html } from '../panel/dom.js';
import { callName, NOTHING, placeOf, PRUNED, shortPlaceOf, showCall } from './calls.js';
import { change, count, counted, percent, time } from './format.js';
import { Latest } from './link.js';
import type { Reply } from './replies.js';
import { LANE_PX } from './rows.js';
import { chosenKind, scopeRequest, watchScope } from './scope.js';
import { markJump, state, trace, update, watch } from './state.js';
import { actOn } from './tables.js';
import { fillOf } from './theme.js';
import { button, empty, hideTooltip, refill, showTooltip, swatch, type Child } from './widgets.js';

type Box = Reply<'flame'>['boxes'][0];

/** A change of this share of a box's time gets the full colour. */
const FULL_CHANGE = 0.25;

export const canShowDifference = (): boolean =>
  trace.base_name !== undefined && state.run !== 'base';

function differenceFill({ total_ns: ns }: Box, baseNs: number): string {
  const strength = Math.min(Math.abs(ns - baseNs) / Math.max(ns, baseNs, 1) / FULL_CHANGE, 1);
  return `color-mix(in oklab, var(${ns > baseNs ? '--bad' : '--fill-0'}) ${100 * strength}%, var(--same))`;
}

function tooltipOf(box: Box, name: string, totalNs: number): Child[] {
  const { base_ns: baseNs } = box;
  const notes = [
    placeOf(box),
    `${percent(box.total_ns, totalNs)} of all · self ${time(box.self_ns)} · ${counted(box.count, chosenKind() === 'samples' ? 'sample' : 'call')}`,
    baseNs === undefined
      ? ''
      : baseNs
        ? `${change(box.total_ns - baseNs)} from ${time(baseNs)} in the base run`
        : 'The base run has no such call path',
  ];
  return [
    html('div', {}, swatch(box.colour), html('b', {}, name), html('span', {}, time(box.total_ns))),
    ...notes.filter(Boolean).map((note) => html('small', {}, note)),
  ];
}

function captionOf({ boxes, focus_depth: depth, frames }: Reply<'flame'>): Child[] {
  const focus = boxes[depth];
  const scaled = frames
    ? ` The base run’s times are scaled to this run’s ${count(frames)} frames.`
    : '';
  return [
    ...(focus && depth
      ? [
          button(
            `Callers and callees of ${callName(focus.name)}`,
            'Its callers and callees',
            () => showCall(focus),
            'link',
          ),
        ]
      : []),
    ...(frames === undefined
      ? []
      : [html('small', {}, `Red grew and blue shrank. The widths are the new run’s.${scaled}`)]),
  ];
}

function drawFlame(pane: HTMLElement, reply: Reply<'flame'>): void {
  const { boxes, focus_depth: focusDepth, total_ns: totalNs, pruned } = reply;
  if (!totalNs) return refill(pane, empty(NOTHING));
  const focusNs = boxes[focusDepth]?.total_ns || 1;
  const graph = html('div', { class: 'boxes' });
  const path: number[] = [];
  const wanted = [state.search, state.text].map((text) => text.toLowerCase());
  for (const box of boxes) {
    path.length = Math.max(box.depth - 1, 0);
    if (box.depth) path.push(box.id);
    const [focus, name, share] = [
      [...path],
      box.depth ? callName(box.name) : 'All',
      Math.min(box.total_ns / focusNs, 1),
    ];
    const label = `${box.name} ${placeOf(box)}`.toLowerCase();
    const isFaint =
      box.depth < focusDepth || (box.depth > 0 && !wanted.every((text) => label.includes(text)));
    const element = html(
      'div',
      { class: isFaint ? 'faint' : '', 'data-value': box.total_ns, 'data-key': focus.join() },
      share > 0.015 ? name : '',
    );
    const { base_ns: baseNs } = box;
    const figure = baseNs === undefined ? time(box.total_ns) : change(box.total_ns - baseNs);
    if (share > 0.12) element.append(html('small', {}, `${figure} ${shortPlaceOf(box)}`.trim()));
    Object.assign(element.style, {
      left: `${(100 * box.offset_ns) / focusNs}%`,
      width: `${100 * share}%`,
      top: `${box.depth * LANE_PX}px`,
      background: baseNs === undefined ? fillOf(box.colour) : differenceFill(box, baseNs),
    });
    actOn(element, () => {
      markJump();
      update({ focus });
    });
    if (share <= 0.015) element.tabIndex = -1;
    element.onpointermove = (event) => showTooltip(event, ...tooltipOf(box, name, totalNs));
    graph.append(element);
  }
  graph.style.height = `${(boxes.reduce((most, box) => Math.max(most, box.depth), 0) + 1) * LANE_PX}px`;
  graph.onpointerleave = hideTooltip;
  hideTooltip();
  refill(
    pane,
    html('p', { class: 'caption' }, ...captionOf(reply)),
    graph,
    ...(pruned ? [empty(PRUNED)] : []),
  );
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
  const refresh = (): void => {
    const scope = scopeRequest();
    // The same range of time means nothing in another run.
    const difference = state.difference && canShowDifference() && !('from' in scope);
    requests.want({ ...scope, difference, path: state.focus, width: Math.round(innerWidth / 2) });
  };
  watchScope('flame', () => requests.hold(), refresh);
  watch(['focus', 'difference'], () => state.tab === 'flame' && refresh());
  watch(['search', 'text'], () => shown && drawFlame(pane, shown));
  return pane;
}
