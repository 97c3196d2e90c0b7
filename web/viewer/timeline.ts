// The timeline: labels that scroll, and one canvas. Until new marks come, the last ones are
// stretched to the viewport, so a pan or a zoom never waits for a reply.
import { html, setText } from '../panel/dom.js';
import { exactTime } from './format.js';
import { listenToGestures } from './gestures.js';
import { createCorner, createGutterEdge, Labels } from './labels.js';
import { Latest } from './link.js';
import {
  drawCounter,
  drawCounterScale,
  drawInstants,
  gapsIn,
  holdsItsValue,
  SpanBatch,
  type Marks,
  type Placing,
} from './marks.js';
import {
  createCursor,
  drawArrow,
  drawGrid,
  drawInterval,
  drawnArrows,
  drawRuler,
  RULER_PX,
  type Picture,
} from './overlays.js';
import type { Arrow, ArrowEnd, Place, Range, Track } from './replies.js';
import {
  framesTrackOf,
  laneTop,
  layout,
  rowOf,
  rowsBetween,
  stickPinnedRows,
  trackKey,
  trackOfLane,
  type TrackRow,
} from './rows.js';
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

/** Each row that may have gaps, with the track of frames that knows where they are. */
const gappedRows = (top: number, bottom: number): [TrackRow, Track][] =>
  (trace.omitted_frames ? rowsBetween(top, bottom) : []).flatMap((row): [TrackRow, Track][] => {
    const frames = row.track && framesTrackOf(row.track);
    return frames ? [[row, frames]] : [];
  });

export class Timeline {
  readonly element: HTMLElement;
  private readonly labels = new Labels();
  private readonly scroller = html('div', { class: 'scroller' }, this.labels.element);
  private readonly nothing = empty();
  private readonly surface = new Surface(
    'Timeline',
    (paint) => this.draw(paint),
    () => this.refresh(),
  );
  private readonly laneKeys = new WeakMap<object, string[]>();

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
      createCorner(),
      this.scroller,
      html('div', { class: 'plot' }, this.surface.canvas, createCursor(this.surface.canvas)),
      createGutterEdge(),
      this.nothing,
    );
    this.scroller.onscroll = () => update({ scroll: Math.round(this.scroller.scrollTop) });
    listenToGestures(this.surface.canvas);
    watch(
      ['outline', 'toggled', 'pinned', 'tracks', 'scroll', 'view', 'own', 'search', 'flows'],
      () => this.refresh(),
    );
    watch(['colours', 'interval', 'during'], () => this.surface.redraw());
    selection.listeners.push(() => this.surface.redraw());
  }

  private refresh(): void {
    const { width, height } = this.surface;
    if (!width) return;
    selection.visiblePx = height - RULER_PX;
    stickPinnedRows(selection.visiblePx);
    this.nothing.hidden = layout.rows.length > 0;
    setText(
      this.nothing,
      state.tracks
        ? 'No track has such a name.'
        : 'This trace has no spans, samples, counters or instants to draw.',
    );
    this.labels.element.style.height = `${layout.height}px`;
    const mostScroll = Math.max(0, layout.height - selection.visiblePx);
    if (state.scroll > mostScroll || state.scroll < 0)
      return update({ scroll: state.scroll < 0 ? 0 : mostScroll });
    if (Math.abs(this.scroller.scrollTop - state.scroll) >= 1)
      this.scroller.scrollTop = state.scroll;
    const [from, to] = viewport();
    this.surface.canvas.ariaLabel = `Timeline from ${exactTime(from)} to ${exactTime(to)}`;
    const margin = (to - from) * MARGIN_SHARE;
    const range = wholeRange([
      Math.max(from - margin, extent()[0]),
      Math.min(to + margin, extent()[1]),
    ]);
    const [top, bottom] = [state.scroll - MARGIN_PX, state.scroll + height + MARGIN_PX];
    this.labels.show(rowsBetween(top, bottom));
    const lanes = [
      ...new Map([
        ...gappedRows(top, bottom).map(
          ([, frames]) => [`${trackKey(frames)} 0`, frames.lane] as const,
        ),
        ...visibleLanes(top, bottom).map(
          ([row, lane]) => [`${row.key} ${lane}`, (row.track?.lane ?? 0) + lane] as const,
        ),
      ]),
    ].slice(0, MOST_LANES);
    const request = {
      ...range,
      width: Math.min(Math.round((width * (range.to - range.from)) / (to - from)), 8192),
      lanes: lanes.map(([, lane]) => lane),
      own: state.own,
      search: state.search,
    };
    this.laneKeys.set(
      request,
      lanes.map(([key]) => key),
    );
    this.markRequests.want(request);
    if (state.flows && trace.rows.flows) this.arrowRequests.want(wholeRange([from, to]));
    this.surface.redraw();
  }

  private placingOf(
    row: TrackRow,
    lane: number,
    { width, range: [from, to] }: Picture,
  ): Placing | undefined {
    const marks = this.marks.get(`${row.key} ${lane}`);
    const pixelNs = (to - from) / width;
    return (
      marks && {
        marks,
        scale: marks.pixelNs / pixelNs,
        shift: (marks.fromNs - from) / pixelNs,
        top: laneTop(row, lane),
        height: row.lanePx,
      }
    );
  }

  /** It covers a counter's line, whose value in a gap is not known. */
  private drawGaps(picture: Picture, rows: TrackRow[]): void {
    const { paint, width, height } = picture;
    for (const [row, frames] of gappedRows(state.scroll, state.scroll + height)) {
      if (!rows.includes(row)) continue;
      const placing = this.placingOf({ ...row, key: trackKey(frames) }, 0, picture);
      for (const [from, to] of placing ? gapsIn(placing) : []) {
        const [left, right] = [Math.max(from, 0), Math.min(to, width)];
        if (right <= left) continue;
        fill(paint, theme.back, 1, left, row.top + 1, right - left, row.height - 1);
        fill(paint, theme.hatch, 0.5, left, row.top, right - left, row.height);
      }
    }
  }

  private drawLanes(picture: Picture, rows: TrackRow[]): void {
    const { paint, height } = picture;
    const lanes = visibleLanes(state.scroll, state.scroll + height).filter(([row]) =>
      rows.includes(row),
    );
    const spans = new SpanBatch(paint, lanes.length);
    const later: (() => void)[] = []; // over the gaps
    for (const [row, lane] of lanes) {
      const [placing, { track }] = [this.placingOf(row, lane, picture), row];
      if (!placing || !track) continue;
      if (track.kind === 'counters') {
        if (holdsItsValue(track)) drawCounter(paint, placing, track);
        else later.push(() => drawCounter(paint, placing, track));
        later.push(() => drawCounterScale(paint, placing, track));
      } else if (track.kind === 'instants') later.push(() => drawInstants(paint, placing));
      else
        spans.add(
          placing,
          track.kind === 'unclosed',
          state.own && track.category !== 'gpu' && !track.tops.includes(lane),
        );
    }
    this.drawGaps(picture, rows);
    for (const draw of later) draw();
    spans.draw();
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
      if (tail && head) drawArrow(paint, arrow, tail, head, arrows === selection.arrows);
    }
  }

  private outline({ paint, width, xOf }: Picture, rows: TrackRow[], place: Place): void {
    const track = trackOfLane(place.lane);
    const row = rows.find((each) => each.track === track);
    if (!row || !track) return;
    const reach = track.kind === 'instants' ? 5 : 1;
    const [left, right] = [
      Math.max(xOf(place.start) - reach, -4),
      Math.min(xOf(place.start + place.duration) + reach, width + 4),
    ];
    if (right >= left)
      paint.strokeRect(
        Math.round(left),
        laneTop(row, place.lane - track.lane),
        Math.max(Math.round(right - left), 2),
        row.lanePx - 1,
      );
  }

  private drawRows(picture: Picture, rows: TrackRow[]): void {
    const { paint, width } = picture;
    for (const row of rows) {
      if (!row.track) fill(paint, theme.band, 1, 0, row.top, width, row.height);
      if (!row.continues && row.top)
        fill(paint, row.track ? theme.grid : theme.line, 1, 0, row.top, width, 1);
    }
    if (state.flows) this.drawArrows(picture, this.arrows);
    this.drawLanes(picture, rows);
    this.drawArrows(picture, selection.arrows);
    paint.lineWidth = 2;
    paint.strokeStyle = theme.text;
    for (const pass of selection.frame?.passes ?? []) this.outline(picture, rows, pass);
    if (selection.span) this.outline(picture, rows, selection.span.row);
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
    fill(paint, theme.grid, 1, 0, layout.height, width, 1);
    drawnArrows.length = 0;
    const rows = rowsBetween(state.scroll, state.scroll + height);
    // The pinned rows and those that scroll under them each keep to their own part.
    const parts = [
      [false, layout.stuckPx, height],
      [true, 0, layout.stuckPx],
    ] as const;
    for (const [isStuck, top, partPx] of parts.filter((part) => part[2])) {
      paint.save();
      paint.beginPath();
      paint.rect(0, state.scroll + top, width, partPx);
      paint.clip();
      this.drawRows(
        picture,
        rows.filter((row) => Boolean(row.isStuck) === isStuck),
      );
      paint.restore();
    }
    if (layout.stuckPx) fill(paint, theme.faint, 1, 0, state.scroll + layout.stuckPx - 1, width, 1);
    paint.restore();
    drawRuler(picture);
    for (const interval of [state.interval, state.during])
      if (interval) drawInterval(picture, interval);
    if (this.marks.size && !performance.getEntriesByName('first-picture').length)
      performance.mark('first-picture');
  }
}
