// A bar chart with a brush, for the histogram and the time buckets.
import { html, setText } from '../panel/dom.js';
import type { Range } from './replies.js';
import { drag, empty, hideTooltip, shareAcross, showTooltip } from './widgets.js';

export interface ChartData {
  values: number[];
  /** The first and last bar under the brush. */
  brushed: Range | null;
  note: string;
  /** From the left edge to the right, evenly spaced. */
  ticks: string[];
  describe: (bar: number) => [title: string, figure: string];
  onBrush: (bars: Range | null) => void;
}

export class Chart {
  readonly element: HTMLElement;
  private readonly note = html('small');
  private readonly bars = html('div', { class: 'bars', role: 'img' });
  private readonly axis = html('div', { class: 'axis' });
  private data?: ChartData;

  constructor(title: string) {
    this.element = html(
      'figure',
      { class: 'chart', 'aria-label': title },
      html('figcaption', {}, html('b', {}, title), this.note),
      this.bars,
      this.axis,
    );
    this.bars.onpointerleave = hideTooltip;
    this.bars.onpointermove = (event) => {
      const [name, figure] = this.data?.describe(this.barAt(event)) ?? [];
      if (name && figure)
        showTooltip(event, html('div', {}, html('b', {}, name), html('span', {}, figure)));
    };
    this.bars.onpointerdown = (down) => {
      const first = this.barAt(down);
      let range: Range = [first, first];
      drag(
        down,
        (event) =>
          this.highlight(
            (range = [Math.min(first, this.barAt(event)), Math.max(first, this.barAt(event))]),
          ),
        (hasMoved) =>
          this.data?.onBrush(
            !hasMoved && this.data.brushed?.join() === range.join() ? null : range,
          ),
      );
    };
  }

  show(data: ChartData): void {
    if (!data.values.some(Boolean)) return this.showNothing('Nothing here.');
    this.data = data;
    const most = Math.max(...data.values);
    this.bars.replaceChildren(
      ...data.values.map((value) => {
        const bar = html('i', { 'data-value': value });
        bar.style.height = value ? `max(2px, ${(100 * value) / most}%)` : '0';
        return bar;
      }),
    );
    this.bars.setAttribute('aria-label', data.note);
    this.axis.replaceChildren(...data.ticks.map((tick) => html('span', {}, tick)));
    setText(this.note, data.note);
    this.highlight(data.brushed);
  }

  showNothing(why: string): void {
    this.data = undefined;
    this.bars.replaceChildren(empty(why));
    this.axis.replaceChildren();
    setText(this.note, '');
  }

  private barAt(event: PointerEvent): number {
    const count = this.data?.values.length ?? 1;
    return Math.min(Math.floor(shareAcross(this.bars, event) * count), count - 1);
  }

  private highlight(range: Range | null): void {
    [...this.bars.children].forEach((bar, i) =>
      bar.classList.toggle('outside', range !== null && (i < range[0] || i > range[1])),
    );
  }
}
