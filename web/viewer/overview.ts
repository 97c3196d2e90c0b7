// The strip above the timeline: the whole trace as frame times, or with no frames, as activity.
import { html } from '../panel/dom.js';
import { count, counted, exactTime, time } from './format.js';
import { wheelSteps } from './gestures.js';
import { Latest } from './link.js';
import { FRAME, type Bar, type FrameBase, type FrameStatistics, type Gap } from './replies.js';
import { searchHits } from './search.js';
import { goToFrame, selection } from './selection.js';
import { state, trace, update, watch } from './state.js';
import { theme } from './theme.js';
import { extent, panBy, show, showAll, viewport, wholeRange, zoomBy } from './viewport.js';
import {
  button,
  drag,
  fill,
  hideTooltip,
  select,
  setOptions,
  shareAcross,
  showTooltip,
  Surface,
  tag,
} from './widgets.js';

const TOP_PX = 11;

export const frameTitle = ({ number }: FrameBase): string =>
  number === null ? 'Frame' : `Frame ${number}`;

export function frameTraits({ flags }: FrameBase): string[] {
  const traits: [number, string][] = [
    [FRAME.overBudget, 'over budget'],
    [FRAME.spike, 'spike'],
    [FRAME.partial, 'partial'],
    [FRAME.split, 'split to time its dispatches'],
  ];
  return traits.filter(([flag]) => flags & flag).map(([, words]) => words);
}

const statistics = (): FrameStatistics | undefined =>
  (trace.report?.segments[state.segment] ?? trace.report)?.frames;

function summaryOf(frames: FrameStatistics | undefined): HTMLElement[] {
  if (!frames) return [html('b', {}, 'Activity'), html('small', {}, 'Drag to choose a range')];
  // A converted capture no longer has the times of the frames in its gaps.
  const hasRates = frames.fps !== null && (trace.is_capture || !trace.omitted_frames);
  const ms = (value: number | null): string => value?.toFixed(value < 1 ? 3 : 1) ?? '–';
  return [
    html('b', {}, hasRates ? `${frames.fps?.toFixed(1)} fps` : 'Frames'),
    ...(hasRates
      ? [html('small', {}, `p50 ${ms(frames.p50_ms)} · p99 ${ms(frames.p99_ms)} ms`)]
      : []),
    html(
      'small',
      { class: frames.over_budget ? 'bad' : '' },
      `${count(frames.over_budget)} of ${count(frames.complete - frames.split)} over budget`,
    ),
  ];
}

export class Overview {
  readonly element: HTMLElement;
  private readonly summary = html('div', { class: 'summary' });
  private readonly segments = select('Segment', (value) =>
    update({ segment: Number(value), frame: null }),
  );
  private readonly worst = button(
    'Worst frame',
    'Go to the longest frame (X)',
    () => void goToFrame({ worst: true }),
    'link',
  );
  private readonly surface = new Surface(
    'Overview',
    (paint) => this.draw(paint),
    () => this.refresh(),
  );
  private bars: Bar[] = [];
  private gaps: Gap[] = [];
  private activity = new Float32Array();

  private readonly barRequests = new Latest(
    'frames',
    ({ bars, gaps }) => {
      [this.bars, this.gaps] = [bars, gaps];
      this.surface.redraw();
    },
    { element: this.surface.canvas },
  );
  private readonly activityRequests = new Latest(
    'activity',
    ({ words }) => {
      this.activity = new Float32Array(words);
      this.surface.redraw();
    },
    { element: this.surface.canvas },
  );

  constructor() {
    const { canvas } = this.surface;
    this.element = html(
      'section',
      { class: 'overview' },
      html('div', { class: 'gutter' }, this.summary, html('div', {}, this.worst, this.segments)),
      html('div', { class: 'plot' }, canvas),
    );
    watch(['outline', 'segment'], () => this.refresh());
    watch(['view', 'colours', 'interval'], () => this.surface.redraw());
    for (const { listeners } of [selection, searchHits])
      listeners.push(() => this.surface.redraw());
    canvas.onpointerdown = (down) => this.press(down);
    canvas.onpointermove = (event) => this.hover(event);
    canvas.onpointerleave = hideTooltip;
    canvas.ondblclick = () => trace.report ?? showAll();
    canvas.addEventListener(
      'wheel',
      (event) => {
        event.preventDefault();
        const [x, y] = wheelSteps(event);
        if (Math.abs(x) > Math.abs(y)) panBy(x / 200);
        else zoomBy(Math.exp(y * 0.0025), 0.5);
      },
      { passive: false },
    );
  }

  private timeAt(event: MouseEvent): number {
    const [from, to] = extent();
    return from + shareAcross(this.surface.canvas, event) * (to - from);
  }

  private xOf(ns: number): number {
    const [from, to] = extent();
    return ((ns - from) / (to - from)) * this.surface.width;
  }

  /** A narrow bar is hard to hit, so the longest within two pixels is taken. */
  private barAt(event: MouseEvent): Bar | undefined {
    const x = this.xOf(this.timeAt(event));
    const within = (reach: number): Bar[] =>
      this.bars
        .filter((bar) => this.xOf(bar.start) - reach <= x && x < this.xOf(bar.end) + reach)
        .sort((a, b) => b.duration - a.duration);
    const [hit] = within(0);
    return hit && this.xOf(hit.end) - this.xOf(hit.start) >= 3 ? hit : within(2)[0];
  }

  private isOnWindow(event: MouseEvent): boolean {
    const [[from, to], ns] = [viewport(), this.timeAt(event)];
    return state.view !== null && ns >= from && ns <= to;
  }

  private press(down: PointerEvent): void {
    const [start, [from, to], movesWindow] = [this.timeAt(down), viewport(), this.isOnWindow(down)];
    hideTooltip();
    drag(
      down,
      (event) => {
        const ns = this.timeAt(event);
        show(
          movesWindow
            ? [from + ns - start, to + ns - start]
            : [Math.min(start, ns), Math.max(start, ns)],
        );
      },
      (hasMoved) => {
        const bar = this.barAt(down);
        if (hasMoved) return;
        if (bar) void goToFrame({ time: bar.start, segment: bar.segment });
        else panBy((start - (from + to) / 2) / (to - from));
      },
    );
  }

  private hover(event: PointerEvent): void {
    const bar = event.buttons ? undefined : this.barAt(event);
    this.surface.canvas.style.cursor = bar
      ? 'pointer'
      : this.isOnWindow(event)
        ? 'grab'
        : 'col-resize';
    const ns = this.timeAt(event);
    const gap = this.gaps.find(({ start, end }) => start <= ns && ns < end);
    if (!bar && gap && !event.buttons)
      return showTooltip(
        event,
        html(
          'div',
          {},
          html('b', {}, `${counted(gap.count, 'frame')} not kept`),
          html('span', {}, time(gap.end - gap.start)),
        ),
        html('small', {}, `mean ${time(gap.mean)} · longest ${time(gap.max)}`),
      );
    if (!bar) return hideTooltip();
    const notes = [
      [bar.gpu === null ? '' : `GPU busy ${time(bar.gpu)}`, ...frameTraits(bar)]
        .filter(Boolean)
        .join(' · '),
      bar.markers?.length ? `Markers: ${bar.markers.join(', ')}` : '',
      bar.count > 1 ? `The longest of ${count(bar.count)} here` : '',
    ];
    showTooltip(
      event,
      html('div', {}, html('b', {}, frameTitle(bar)), html('span', {}, time(bar.duration))),
      ...notes.filter(Boolean).map((note) => html('small', {}, note)),
    );
  }

  private refresh(): void {
    const frames = statistics();
    const segments = trace.report?.segments ?? [];
    this.element.classList.toggle('framed', frames !== undefined);
    this.worst.hidden = !frames;
    this.segments.hidden = segments.length < 2;
    setOptions(
      this.segments,
      [
        ['-1', 'All segments'],
        ...segments.map(({ segment, scene, context }, i): [string, string] => [
          String(i),
          `${segment} ${scene ?? context ?? ''}`.trim(),
        ]),
      ],
      String(state.segment),
    );
    this.summary.replaceChildren(...summaryOf(frames));
    if (!this.surface.width) return;
    const request = {
      ...wholeRange(extent()),
      width: Math.ceil(this.surface.width / (frames ? 2 : 1)),
    };
    if (frames) this.barRequests.want({ ...request, segment: state.segment });
    else this.activityRequests.want(request);
    this.surface.redraw();
  }

  /** One huge frame must not flatten the rest, so it is cut off at the top, under its spike mark. */
  private drawFrames(paint: CanvasRenderingContext2D, frames: FrameStatistics): void {
    const { width, height } = this.surface;
    const budgetNs = (frames.budget_ms ?? 0) * 1e6;
    const topNs = Math.max(
      Math.min((frames.max_ms ?? 0) * 1e6, Math.max((frames.p50_ms ?? 0) * 4e6, budgetNs * 2)),
      budgetNs * 1.25,
      1,
    );
    const yOf = (ns: number): number =>
      Math.round(height - Math.min(ns / topNs, 1) * (height - TOP_PX));
    for (const { start, end, mean } of this.gaps) {
      const [left, room] = [this.xOf(start), this.xOf(end) - this.xOf(start)];
      fill(paint, theme.hatch, 0.6, left, TOP_PX, room, height);
      if (mean !== null) fill(paint, theme.good, 0.35, left, yOf(mean), room, height);
    }
    for (const bar of this.bars) {
      const left = Math.round(this.xOf(bar.start));
      const room = Math.round(this.xOf(bar.end)) - left;
      const [barWidth, middle] = [Math.max(room > 3 ? room - 1 : room, 1), left + room / 2];
      const colour =
        bar.flags & (FRAME.partial | FRAME.split)
          ? theme.muted
          : bar.flags & FRAME.overBudget
            ? theme.bad
            : theme.good;
      fill(
        paint,
        bar.start === selection.frame?.start ? theme.accent : colour,
        1,
        left,
        yOf(bar.duration),
        barWidth,
        height,
      );
      if (bar.gpu)
        fill(paint, theme.ink, 0.2, left, yOf(Math.min(bar.gpu, bar.duration)), barWidth, height);
      if (bar.flags & FRAME.marked) {
        paint.fillStyle = theme.warn;
        paint.fill(new Path2D(`M${left} 1l4 4l-4 4l-4 -4z`));
      } else if (bar.flags & FRAME.spike) {
        paint.fillStyle = theme.bad;
        paint.fill(new Path2D(`M${middle - 4} 2h8l-4 7z`));
      }
    }
    if (!budgetNs) return;
    for (let x = 0; x < width; x += 7) fill(paint, theme.text, 0.65, x, yOf(budgetNs), 4, 1);
    tag(
      paint,
      `${exactTime(Math.round(budgetNs / 1e4) * 1e4)} budget`,
      width,
      yOf(budgetNs) - 8,
      theme.text,
    );
  }

  private drawActivity(paint: CanvasRenderingContext2D): void {
    const { width, height } = this.surface;
    const most = Math.max(...this.activity) || 1;
    const area = new Path2D(`M0 ${height}`);
    this.activity.forEach((busy, i) =>
      area.lineTo(
        ((i + 0.5) / this.activity.length) * width,
        height - (busy / most) * (height - 6),
      ),
    );
    area.lineTo(width, height);
    paint.fillStyle = theme.fills[0] ?? theme.muted;
    paint.fill(area);
  }

  private draw(paint: CanvasRenderingContext2D): void {
    const { width, height } = this.surface;
    const frames = statistics();
    if (frames) this.drawFrames(paint, frames);
    else this.drawActivity(paint);
    const [left, right] = viewport().map((ns) => Math.round(this.xOf(ns))) as [number, number];
    if (left > 0 || right < width) {
      fill(paint, theme.back, 0.45, 0, 0, left, height);
      fill(paint, theme.back, 0.45, right, 0, width - right, height);
      paint.strokeStyle = theme.accent;
      paint.lineWidth = 2;
      paint.strokeRect(left, 1, Math.max(right - left, 1), height - 2);
    }
    if (state.interval)
      fill(
        paint,
        theme.accent,
        1,
        this.xOf(state.interval[0]),
        height - 3,
        Math.max(this.xOf(state.interval[1]) - this.xOf(state.interval[0]), 2),
        3,
      );
    searchHits.counts.forEach(
      (hits, i) =>
        hits &&
        fill(
          paint,
          theme.warn,
          1,
          Math.floor((i / searchHits.counts.length) * width),
          height - 7,
          2,
          7,
        ),
    );
  }
}
