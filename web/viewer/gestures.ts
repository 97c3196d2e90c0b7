// The pointer on the timeline: wheel, drag, pinch, hover and click.
import { html } from '../panel/dom.js';
import { count, exactTime, nameOf, time } from './format.js';
import { ask, Latest } from './link.js';
import { arrowEndAt, RULER_PX } from './overlays.js';
import type { Range, Reply, Track } from './replies.js';
import { laneAt } from './rows.js';
import { counterValue, goToEnd } from './selection.js';
import { state, update, watch } from './state.js';
import { jumpTo, panBy, viewport, zoomBy } from './viewport.js';
import { drag, hideTooltip, shareAcross, showTooltip, swatch, type Child } from './widgets.js';

/** Where the pointer last was across the timeline, from 0 to 1. The keys zoom around it. */
export const pointer = { share: 0.5 };

/** In pixels, whatever the device reports. */
export function wheelSteps({ deltaX, deltaY, deltaMode }: WheelEvent): [x: number, y: number] {
  const scale = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
  return [deltaX * scale, deltaY * scale];
}

export function describeValue(track: Track, value: number): string {
  const text = String(Number(value.toPrecision(15)));
  return track.series?.endsWith('ms') && track.class !== 'counter' ? `${text} ms` : text;
}

export const COUNTER_NOTES: Record<string, string> = {
  total: 'A total for the whole frame. It has no start time.',
  observation: 'Read in this frame. It belongs to an unknown earlier one.',
};

function tooltipOf({ row, near = 1, words }: Reply<'pick'>, track: Track): Child[] {
  if (!row) return [];
  const value = counterValue(words);
  const hasLength = value === undefined && track.kind !== 'instants';
  const figure =
    value !== undefined
      ? describeValue(track, value)
      : track.kind === 'unclosed'
        ? 'no end'
        : hasLength
          ? time(row.duration)
          : '';
  const self =
    hasLength && row.self !== undefined && row.self !== row.duration
      ? `self ${time(row.self)} · `
      : '';
  const note = row.merged
    ? `${count(row.merged)} merged, named after the longest`
    : near > 1
      ? `${hasLength ? 'The longest' : 'One'} of about ${count(near)} here`
      : track.kind === 'stacks'
        ? 'Estimated from samples'
        : COUNTER_NOTES[row.classification];
  return [
    html('div', {}, swatch(row.colour), html('b', {}, nameOf(row.name)), html('span', {}, figure)),
    html('small', {}, `${self}at ${exactTime(row.start)}${row.category && ` · ${row.category}`}`),
    ...(note ? [html('small', {}, note)] : []),
  ];
}

export function listenToGestures(canvas: HTMLCanvasElement): void {
  const touches = new Map<number, number>();
  let hovered: { event: PointerEvent; lane: number; track: Track } | undefined;
  let hasPinched = false;

  const timeAt = (event: MouseEvent): number => {
    const [from, to] = viewport();
    return from + shareAcross(canvas, event) * (to - from);
  };
  function pointOf({ clientX, clientY }: MouseEvent): Range {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top - RULER_PX + state.scroll];
  }
  function aim(event: MouseEvent) {
    const y = event.clientY - canvas.getBoundingClientRect().top - RULER_PX;
    const found = y < 0 ? undefined : laneAt(y + state.scroll);
    const [from, to] = viewport();
    const slack = Math.ceil(
      ((to - from) / canvas.clientWidth) * (found?.track.kind === 'instants' ? 5 : 2),
    );
    return (
      found && {
        ...found,
        request: { lane: found.track.lane + found.lane, time: Math.floor(timeAt(event)), slack },
      }
    );
  }
  const tooltips = new Latest<'pick', { lane: number }>(
    'pick',
    (reply, { lane }) => {
      const content = hovered?.lane === lane ? tooltipOf(reply, hovered.track) : [];
      const end = hovered && arrowEndAt(pointOf(hovered.event), content.length > 0);
      if (end) content.splice(0, Infinity, `Go to ${nameOf(end.name ?? 'the other end')}`);
      canvas.style.cursor = content.length ? 'pointer' : '';
      if (hovered && content.length) showTooltip(hovered.event, ...content);
      else hideTooltip();
    },
    { isEager: true },
  );
  function stopHovering(): void {
    if (hovered) hideTooltip();
    hovered = undefined;
    tooltips.reset();
  }

  async function selectAt(event: MouseEvent, zooms: boolean): Promise<void> {
    const target = aim(event);
    const row = target && (await ask('pick', target.request)).row;
    const end = zooms ? undefined : arrowEndAt(pointOf(event), row !== undefined);
    if (end) return goToEnd(end);
    if (!target || !row) return update({ span: null, frame: null });
    if (row.category === 'frame' && target.track.kind === 'sync')
      update({ frame: row.start, frameSegment: -1, span: null });
    else update({ span: [target.row.key, target.lane, row.start, row.rank], frame: null });
    if (zooms) jumpTo(row);
  }

  function measure(down: PointerEvent): void {
    const start = Math.round(timeAt(down));
    drag(
      down,
      (event) => {
        const end = Math.round(timeAt(event));
        if (end !== start)
          update({
            interval: [Math.min(start, end), Math.max(start, end)],
            scope: 'interval',
            during: null,
          });
      },
      (hasMoved) => hasMoved || update({ interval: null }),
    );
  }

  function pan(down: PointerEvent): void {
    let last = down;
    touches.set(down.pointerId, down.clientX);
    hasPinched = touches.size > 1;
    drag(
      down,
      (event) => {
        const other = [...touches].find(([id]) => id !== down.pointerId)?.[1];
        if (other === undefined) {
          panBy((last.clientX - event.clientX) / canvas.clientWidth);
          update({
            scroll: Math.max(
              0,
              state.scroll + Math.round(last.clientY) - Math.round(event.clientY),
            ),
          });
        } else {
          const gapTo = (x: number): number => Math.max(Math.abs(x - other), 20);
          zoomBy(
            gapTo(last.clientX) / gapTo(event.clientX),
            shareAcross(canvas, { clientX: other }),
          );
        }
        touches.set(down.pointerId, (last = event).clientX);
      },
      (hasMoved) => {
        touches.delete(down.pointerId);
        if (!hasMoved && !hasPinched) void selectAt(down, false);
      },
    );
  }

  canvas.onpointerdown = (event) => {
    if (event.button > 1) return;
    stopHovering();
    if (event.shiftKey || event.offsetY < RULER_PX) measure(event);
    else pan(event);
  };
  canvas.ondblclick = (event) => void selectAt(event, true);
  canvas.onpointerleave = stopHovering;
  canvas.onpointermove = (event) => {
    pointer.share = shareAcross(canvas, event);
    const target = event.buttons ? undefined : aim(event);
    if (!target) {
      canvas.style.cursor =
        event.offsetY < RULER_PX ? 'col-resize' : event.buttons ? 'grabbing' : '';
      return stopHovering();
    }
    hovered = { event, lane: target.request.lane, track: target.track };
    tooltips.want(target.request);
  };
  // A touchpad's pinch comes as a wheel with the control key, in small steps.
  canvas.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const [x, y] = wheelSteps(event);
      if (event.shiftKey) update({ scroll: Math.max(0, Math.round(state.scroll + (y || x))) });
      else if (Math.abs(x) > Math.abs(y)) panBy(x / canvas.clientWidth);
      else
        zoomBy(
          Math.exp(y * (event.ctrlKey && Math.abs(y) < 50 ? 0.01 : 0.0025)),
          shareAcross(canvas, event),
        );
    },
    { passive: false },
  );
  watch(['view', 'scroll'], stopHovering);
}
