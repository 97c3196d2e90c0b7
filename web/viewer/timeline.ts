// The timeline: labels that scroll, and one canvas. Until new marks come, the last ones are
// stretched to the viewport, so a pan or a zoom never waits for a reply.
import { html, setText } from '../panel/dom.js';
import { time } from './format.js';
import { listenToGestures } from './gestures.js';
import { Latest } from './link.js';
import { drawCounter, drawInstants, SpanBatch, type Marks } from './marks.js';
import {
  drawArrow,
  drawGrid,
  drawInterval,
  drawRuler,
  RULER_PX,
  type Picture,
} from './overlays.js';
import type { Arrow, ArrowEnd, Range } from './replies.js';
import { laneTop, layout, rowOf, rowsBetween, toggle, trackOfLane, type TrackRow } from './rows.js';
import { selection } from './selection.js';
import { state, trace, update, watch } from './state.js';
import { theme } from './theme.js';
import { extent, viewport, wholeRange } from './viewport.js';
import { empty, fill, Surface } from './widgets.js';

/** Marks are asked for this far past each edge, as a share of the width, and in pixels down. */
const [MARGIN_SHARE, MARGIN_PX] = [0.125, 60];
const MOST_LANES = 512;

interface MarksRequest {
  from: number;
  to: number;
  width: number;
  lanes: number[];
  own: boolean;
  search: string;
}

function labelOf(row: TrackRow): HTMLElement {
  const kind = !row.track ? 'process' : row.continues ? 'continues' : row.track.kind;
  const text = html('span', {}, html('b', {}, row.label), html('small', {}, row.note));
  const label = html(
    row.canFold ? 'button' : 'div',
    { class: `label ${kind}`, title: `${row.label} ${row.note}`.trim() },
    text,
  );
  if (row.canFold) label.setAttribute('aria-expanded', String(!row.isFolded));
  if (row.canFold) label.onclick = () => toggle(row.key);
  label.style.top = `${row.top}px`;
  label.style.height = `${row.height}px`;
  return label;
}

function visibleLanes(top: number, bottom: number): [TrackRow, number][] {
  return rowsBetween(top, bottom).flatMap((row) => {
    const first = Math.max(0, Math.floor((top - laneTop(row, 0)) / row.lanePx));
    const end = Math.min(row.shownLanes, Math.ceil((bottom - laneTop(row, 0)) / row.lanePx));
    return row.track
      ? Array.from({ length: Math.max(0, end - first) }, (_, i): [TrackRow, number] => [
          row,
          first + i,
        ])
      : [];
  });
}

export class Timeline {
  readonly element: HTMLElement;
  private readonly labels = html('div', { class: 'labels' });
  private readonly scroller = html('div', { class: 'scroller' }, this.labels);
  private readonly corner = html('div', { class: 'corner' });
  private readonly nothing = empty(
    'This trace has no spans, samples, counters or instants to draw.',
  );
  private readonly surface = new Surface(
    'Timeline',
    (paint) => this.draw(paint),
    () => this.refresh(),
  );
  private readonly laneKeys = new WeakMap<object, string[]>();
  private readonly shownLabels = new Map<string, HTMLElement>();
  private marks = new Map<string, Marks>();
  private arrows: Arrow[] = [];

  private readonly markRequests = new Latest<'timeline', MarksRequest>(
    'timeline',
    ({ words, labels, ends }, request) => {
      const [fromNs, pixelNs] = [request.from, (request.to - request.from) / request.width];
      this.marks = new Map(
        this.laneKeys.get(request)?.map((key, i) => {
          const [offset, length] = [
            16 * (ends[i - 1] ?? 0),
            4 * ((ends[i] ?? 0) - (ends[i - 1] ?? 0)),
          ];
          return [
            key,
            {
              numbers: new Float32Array(words, offset, length),
              styles: new Uint32Array(words, offset, length),
              labels,
              fromNs,
              pixelNs,
            },
          ];
        }),
      );
      this.surface.redraw();
    },
    { isEager: true, element: this.surface.canvas },
  );

  private readonly arrowRequests = new Latest(
    'flows',
    ({ arrows }) => {
      this.arrows = arrows;
      this.surface.redraw();
    },
    { isEager: true },
  );

  constructor() {
    this.element = html(
      'section',
      { class: 'timeline' },
      this.corner,
      this.scroller,
      html('div', { class: 'plot' }, this.surface.canvas),
      this.nothing,
    );
    this.scroller.onscroll = () => update({ scroll: Math.round(this.scroller.scrollTop) });
    listenToGestures(this.surface.canvas);
    watch(['outline', 'toggled', 'scroll', 'view', 'own', 'search', 'flows'], () => this.refresh());
    watch(['colours', 'interval', 'during'], () => this.surface.redraw());
    selection.listeners.push(() => this.surface.redraw());
  }

  private placeLabels(): void {
    const wanted = new Map(
      rowsBetween(state.scroll - MARGIN_PX, state.scroll + this.surface.height + MARGIN_PX).map(
        (row) => [[row.key, row.top, row.height, row.isFolded, row.label, row.note].join(), row],
      ),
    );
    for (const [key, label] of this.shownLabels)
      if (!wanted.has(key) && this.shownLabels.delete(key)) label.remove();
    let above: HTMLElement | undefined;
    for (const [key, row] of wanted) {
      const label = this.shownLabels.get(key) ?? labelOf(row);
      if (!label.isConnected)
        this.labels.insertBefore(label, above ? above.nextSibling : this.labels.firstChild);
      this.shownLabels.set(key, (above = label));
    }
  }

  private refresh(): void {
    const { width, height } = this.surface;
    if (!width) return;
    selection.visiblePx = height - RULER_PX;
    this.nothing.hidden = layout.rows.length > 0;
    this.labels.style.height = `${layout.height}px`;
    const mostScroll = Math.max(0, layout.height - selection.visiblePx);
    if (state.scroll > mostScroll || state.scroll < 0)
      return update({ scroll: state.scroll < 0 ? 0 : mostScroll });
    if (Math.abs(this.scroller.scrollTop - state.scroll) >= 1)
      this.scroller.scrollTop = state.scroll;
    this.placeLabels();
    const [from, to] = viewport();
    setText(this.corner, `${time(to - from)} in view`);
    const margin = (to - from) * MARGIN_SHARE;
    const range = wholeRange([
      Math.max(from - margin, extent()[0]),
      Math.min(to + margin, extent()[1]),
    ]);
    const lanes = visibleLanes(state.scroll - MARGIN_PX, state.scroll + height + MARGIN_PX).slice(
      0,
      MOST_LANES,
    );
    const request = {
      ...range,
      width: Math.min(Math.round((width * (range.to - range.from)) / (to - from)), 8192),
      lanes: lanes.map(([row, lane]) => (row.track?.lane ?? 0) + lane),
      own: state.own,
      search: state.search,
    };
    this.laneKeys.set(
      request,
      lanes.map(([row, lane]) => `${row.key} ${lane}`),
    );
    this.markRequests.want(request);
    if (state.flows && trace.rows.flows) this.arrowRequests.want(wholeRange([from, to]));
    this.surface.redraw();
  }

  private drawLanes({ paint, width, height, range: [from, to] }: Picture): void {
    const spans = new SpanBatch(paint, width);
    const pixelNs = (to - from) / width;
    for (const [row, lane] of visibleLanes(state.scroll, state.scroll + height)) {
      const marks = this.marks.get(`${row.key} ${lane}`);
      if (!marks || !row.track) continue;
      const { kind, category } = row.track;
      const placing = {
        marks,
        scale: marks.pixelNs / pixelNs,
        shift: (marks.fromNs - from) / pixelNs,
        top: laneTop(row, lane),
        height: row.lanePx,
      };
      if (kind === 'counters') drawCounter(paint, placing, row.track, width);
      else if (kind === 'instants') drawInstants(paint, placing);
      else
        spans.add(
          placing,
          kind === 'unclosed',
          state.own && category !== 'gpu' && !row.track.tops.includes(lane),
        );
    }
    spans.draw(state.own);
  }

  private drawArrows({ paint, width, xOf }: Picture, arrows: Arrow[]): void {
    const pointOf = ({ lane, time: ns }: ArrowEnd): Range | undefined => {
      const track = trackOfLane(lane);
      const row = track && rowOf(track);
      return (
        row && [
          Math.max(-4 * width, Math.min(xOf(ns), 5 * width)),
          laneTop(row, lane - track.lane) + row.lanePx / 2,
        ]
      );
    };
    for (const arrow of arrows) {
      const [tail, head] = [pointOf(arrow.tail), pointOf(arrow.head)];
      if (tail && head) drawArrow(paint, tail, head, arrows === selection.arrows);
    }
  }

  private drawSelection({ paint, width, xOf }: Picture): void {
    const { span } = selection;
    const row = span && rowOf(span.track);
    if (!row) return;
    const reach = span.track.kind === 'instants' ? 5 : 1;
    const [left, right] = [
      Math.max(xOf(span.row.start) - reach, -4),
      Math.min(xOf(span.row.start + span.row.duration) + reach, width + 4),
    ];
    paint.strokeStyle = theme.text;
    paint.lineWidth = 2;
    if (right >= left)
      paint.strokeRect(
        Math.round(left),
        laneTop(row, span.lane - span.track.lane),
        Math.max(Math.round(right - left), 2),
        row.lanePx - 1,
      );
  }

  private draw(paint: CanvasRenderingContext2D): void {
    const { width, height } = this.surface;
    const range = viewport();
    const xOf = (ns: number): number => ((ns - range[0]) / (range[1] - range[0])) * width;
    const picture = { paint, width, height, range, xOf };
    const { frame } = selection;
    drawGrid(picture);
    if (frame) {
      const left = Math.max(xOf(frame.start), 0);
      fill(
        paint,
        theme.accent,
        0.08,
        left,
        0,
        Math.max(0, Math.min(xOf(frame.start + frame.duration), width) - left),
        height,
      );
    }
    paint.save();
    paint.translate(0, RULER_PX - state.scroll);
    for (const row of rowsBetween(state.scroll, state.scroll + height)) {
      if (!row.track) fill(paint, theme.band, 1, 0, row.top, width, row.height);
      if (!row.continues && row.top)
        fill(paint, row.track ? theme.grid : theme.line, 1, 0, row.top, width, 1);
    }
    fill(paint, theme.grid, 1, 0, layout.height, width, 1);
    if (state.flows) this.drawArrows(picture, this.arrows);
    this.drawLanes(picture);
    this.drawArrows(picture, selection.arrows);
    this.drawSelection(picture);
    paint.restore();
    drawRuler(picture);
    for (const interval of [state.interval, state.during])
      if (interval) drawInterval(picture, interval);
    if (this.marks.size && !performance.getEntriesByName('first-picture').length)
      performance.mark('first-picture');
  }
}
