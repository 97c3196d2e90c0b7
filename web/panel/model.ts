// The state of a panel, for the web and for React Native: what it last heard, and what it waits
// for.
import { messageOf } from '../api/remote_profile.js';
import type {
  Bar,
  Detail,
  FrameCapture,
  Profile,
  ProfileAnswer,
  ProfileRequest,
} from '../api/types.js';
import { DETAILS } from '../core/exports.js';
import { saveClock, type Clock } from '../probe/native.js';

const REFRESH_MS = 300;
/** Frames arrive up to half a second late, so a shorter silence means nothing. */
const LEAST_IDLE_MS = 1500;
const KEPT_COLUMNS = 160;
const LEAST_SCALE_MS = 19;
/** As many as LAP_LIVE_COLOURS. */
const PALETTE = [
  '#5aa9ff',
  '#ffa552',
  '#5fd69a',
  '#f2709c',
  '#b494ff',
  '#f3d45c',
  '#4fd0dd',
  '#ff7a66',
  '#a8d861',
  '#e08bea',
  '#7f8dff',
  '#cfa37b',
];

/** 120 Hz and 60 Hz. */
export const REFERENCE_LINES_MS = [8.33, 16.67];
export const SIDES = ['gpu', 'cpu'] as const;
export type Side = (typeof SIDES)[number];

export const colourOf = (colour: number): string =>
  PALETTE[(colour - 1) % PALETTE.length] ?? '#6b7385';

export class PanelModel {
  /** By column. */
  readonly bars = new Map<number, Bar>();
  legend: Bar | undefined;
  detail: Detail = 'dispatch';
  spans = false;
  /** The column that the graphs are frozen on. */
  frozen: number | undefined;
  notice: string | undefined;
  /** The last result, or what is under way. */
  text = '';
  capture: FrameCapture | undefined;
  private since = 0;
  /** When a new column last came. */
  private newsMs = 0;
  private changed: (() => void) | undefined;

  constructor(
    private readonly profile: Profile,
    private readonly clock: Clock = saveClock(),
  ) {}

  /** Calls `changed` after each change, until the returned function is called. */
  watch(changed: () => void): () => void {
    this.changed = changed;
    let cancel: (() => void) | undefined;
    const poll = async (): Promise<void> => {
      await this.refresh();
      if (this.changed === changed) cancel = this.clock.after(REFRESH_MS, () => void poll());
    };
    void poll();
    return () => {
      this.changed = undefined;
      cancel?.();
    };
  }

  private async refresh(): Promise<void> {
    if (this.frozen !== undefined) return this.changed?.();
    const { spans, since } = this;
    const { view } = await this.profile
      .ask({ ask: 'view', since, spans })
      .catch((error: unknown): ProfileAnswer => {
        this.notice = messageOf(error);
        this.changed?.();
        return {};
      });
    if (!view || spans !== this.spans || this.frozen !== undefined) return;
    if (since === 0) this.bars.clear();
    for (const bar of view.bars) this.bars.set(bar.column, bar);
    for (const column of this.bars.keys())
      if (column <= view.legend.column - KEPT_COLUMNS) this.bars.delete(column);
    if (view.legend.column !== this.legend?.column) this.newsMs = Date.now();
    this.since = view.legend.column;
    Object.assign(this, { legend: view.legend, detail: view.detail, notice: view.notice });
    this.changed?.();
  }

  /** The bar that the legends describe. */
  get described(): Bar | undefined {
    return this.frozen === undefined ? this.legend : this.bars.get(this.frozen);
  }

  /** Whole seconds since the last frame; 0 while frames come at their usual rate. */
  get idleSeconds(): number {
    const { column, fps } = this.legend ?? {};
    const ms = column && this.frozen === undefined ? Date.now() - this.newsMs : 0;
    return ms > Math.max(LEAST_IDLE_MS, fps ? 3000 / fps : 0) ? Math.round(ms / 1000) : 0;
  }

  get status(): string {
    const { column, fps } = this.described ?? {};
    if (this.idleSeconds) return `idle for ${this.idleSeconds} s`;
    return fps ? `${fps} fps` : column ? 'on demand' : 'no frames yet';
  }

  /** The last `count` columns, from the oldest, and the time at the top of their graph. */
  graph(side: Side | 'frame', count: number): { bars: (Bar | undefined)[]; scaleMs: number } {
    const first = (this.legend?.column ?? 0) - count + 1;
    const bars = Array.from({ length: count }, (_, index) => this.bars.get(first + index));
    // A rare spike runs off the top, so that it does not flatten the rest.
    const tallest = bars.map((bar) => bar?.[side].ms ?? 0).sort((a, b) => b - a);
    return { bars, scaleMs: Math.max(LEAST_SCALE_MS, 1.15 * (tallest[count >> 4] ?? 0)) };
  }

  /** Freezes on the nearest column that has frames; undefined lets the graphs run again. */
  freeze(column: number | undefined): void {
    const distance = (other: number): number => Math.abs(other - (column ?? 0));
    this.frozen =
      column === undefined
        ? undefined
        : Array.from(this.bars.keys()).sort((a, b) => distance(a) - distance(b))[0];
    this.changed?.();
  }

  show(text: string, capture?: FrameCapture): void {
    this.text = text;
    this.capture = capture;
    this.changed?.();
  }

  toggleSpans(): void {
    this.spans = !this.spans;
    this.since = 0;
    this.freeze(undefined);
    void this.refresh();
  }

  nextDetail(): void {
    this.setDetail(DETAILS[(DETAILS.indexOf(this.detail) + 1) % DETAILS.length] as Detail);
  }

  setDetail(detail: Detail): void {
    this.detail = detail;
    this.changed?.();
    void this.ask({ ask: 'detail', detail: this.detail });
  }

  /** Undefined after a failure, which the panel then shows. */
  ask(request: ProfileRequest): Promise<ProfileAnswer | undefined> {
    return this.profile.ask(request).then(
      (answer) =>
        request.ask === 'summary' && this.idleSeconds
          ? { text: answer.text?.replace('\n', `\n${this.status}; before that: `) }
          : answer,
      (error: unknown) => {
        this.show(messageOf(error));
        return undefined;
      },
    );
  }

  /** Asks, and shows the answer. */
  async run(ask: 'capture' | 'measure' | 'summary'): Promise<ProfileAnswer | undefined> {
    if (ask !== 'summary')
      this.show(ask === 'capture' ? 'Capturing the next frame…' : 'Measuring…');
    const answer = await this.ask({ ask });
    if (answer) this.show(answer.text ?? '', answer.capture);
    return answer;
  }
}
