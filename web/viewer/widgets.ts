// Small parts that several panes share.
import { html } from '../panel/dom.js';
import { state, update, watch } from './state.js';
import { fillOf, theme } from './theme.js';

export type Child = Node | string;

export function button(
  label: Child,
  title: string,
  onClick: () => void,
  className = '',
): HTMLButtonElement {
  const made = html('button', { type: 'button', title, class: className }, label);
  if (className.includes('icon')) made.setAttribute('aria-label', title);
  made.onclick = onClick;
  return made;
}

export function select(label: string, onChange: (value: string) => void): HTMLSelectElement {
  const made = html('select', { 'aria-label': label, title: label });
  // After a choice with the pointer, the keys go back to the page.
  let byPointer = false;
  made.onpointerdown = () => (byPointer = true);
  made.onkeydown = () => (byPointer = false);
  made.onchange = () => {
    onChange(made.value);
    if (byPointer) made.blur();
  };
  return made;
}

/** A box whose text is a member of the state. Esc empties both. */
export function textBox(key: 'search' | 'tracks' | 'text', label: string): HTMLInputElement {
  const input = html('input', {
    type: 'search',
    placeholder: label,
    'aria-label': label,
    spellcheck: 'false',
    maxlength: 256,
  });
  input.oninput = () => update({ [key]: input.value });
  input.addEventListener('keydown', (event) => event.key === 'Escape' && update({ [key]: '' }));
  watch(['outline', key], () => input.value !== state[key] && (input.value = state[key]));
  return input;
}

/** A button that shows and flips a member of the state. */
export function switchButton(
  key: 'own' | 'flows' | 'clip' | 'percentiles' | 'difference',
  label: string,
  title: string,
): HTMLButtonElement {
  const made = button(label, title, () => update({ [key]: !state[key] }));
  watch(['outline', key], () => made.setAttribute('aria-pressed', String(state[key])));
  return made;
}

const focusKeyOf = (element: Element): string =>
  element.getAttribute('data-key') ?? element.getAttribute('title') ?? element.textContent;

/** Makes a change to what is in `box`, and gives the focus to what takes the focused part's place. */
export function keepingFocus(box: HTMLElement, change: () => void): void {
  const focused = document.activeElement;
  const hadFocus = focused !== null && box.contains(focused);
  change();
  if (!hadFocus || focused === document.activeElement) return;
  const controls = [...box.querySelectorAll<HTMLElement>('button, [tabindex]')];
  const heir = controls.find((each) => focusKeyOf(each) === focusKeyOf(focused)) ?? controls[0];
  const near = box.parentElement?.querySelectorAll<HTMLElement>('button') ?? [];
  [heir, ...near].find((each) => each?.checkVisibility())?.focus({ preventScroll: true });
}

export const refill = (box: HTMLElement, ...children: Child[]): void =>
  keepingFocus(box, () => box.replaceChildren(...children));

/** Leaves the same options alone, so that an open list stays open as a run goes. */
export function setOptions(
  list: HTMLSelectElement,
  options: [value: string, text: string][],
  chosen: string,
): void {
  if (options.join() !== [...list.options].map(({ value, text }) => [value, text]).join())
    list.replaceChildren(...options.map(([value, text]) => html('option', { value }, text)));
  list.value = chosen;
}

export function swatch(colour: number): HTMLElement {
  const made = html('i', { class: 'swatch' });
  made.style.background = fillOf(colour);
  return made;
}

export const empty = (...text: Child[]): HTMLElement => html('p', { class: 'empty' }, ...text);

export function facts(pairs: [Child, Child | undefined | false][]): HTMLElement {
  return html(
    'dl',
    {},
    ...pairs.flatMap(([term, value]) =>
      value ? [html('dt', {}, term), html('dd', {}, value)] : [],
    ),
  );
}

/** A cell of a number, over a bar of its share. */
export function numberCell(text: string, exact: number | null, share?: number): HTMLElement {
  const cell = html(
    'td',
    exact === null
      ? {}
      : {
          'data-value': exact,
          title: exact.toLocaleString('en-US') + (text.endsWith('s') ? ' ns' : ''),
        },
    text,
  );
  if (share) cell.style.setProperty('--share', `${Math.min(100, 100 * share)}%`);
  return cell;
}

const tip = html('div', { class: 'tooltip', role: 'tooltip', hidden: '' });

export function showTooltip(
  { clientX, clientY }: { clientX: number; clientY: number },
  ...content: Child[]
): void {
  if (!tip.isConnected) document.body.append(tip);
  tip.replaceChildren(...content);
  tip.hidden = false;
  const [width, height] = [tip.offsetWidth, tip.offsetHeight];
  const top = clientY + 18 + height > innerHeight ? clientY - height - 10 : clientY + 18;
  tip.style.translate = `${Math.max(4, Math.min(clientX + 12, innerWidth - width - 6))}px ${Math.max(4, top)}px`;
}

export function hideTooltip(): void {
  tip.hidden = true;
}

/** A canvas that is drawn in CSS pixels, at most once an animation frame. */
export class Surface {
  readonly canvas: HTMLCanvasElement;
  width = 0;
  height = 0;
  private isDue = false;

  constructor(
    label: string,
    private readonly draw: (paint: CanvasRenderingContext2D) => void,
    onResize: () => void,
  ) {
    this.canvas = html('canvas', { role: 'img', 'aria-label': label });
    new ResizeObserver(() => {
      [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
      onResize();
      this.paint();
    }).observe(this.canvas);
  }

  redraw(): void {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.paint();
    });
  }

  private paint(): void {
    const paint = this.canvas.getContext('2d', { alpha: false });
    const [width, height] = [
      Math.round(this.width * devicePixelRatio),
      Math.round(this.height * devicePixelRatio),
    ];
    if (!paint || !width || !height) return;
    if (this.canvas.width !== width || this.canvas.height !== height)
      Object.assign(this.canvas, { width, height });
    paint.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    paint.font = theme.font;
    paint.textBaseline = 'middle';
    paint.fillStyle = theme.back;
    paint.fillRect(0, 0, this.width, this.height);
    this.draw(paint);
  }
}

export function fill(
  paint: CanvasRenderingContext2D,
  colour: string | CanvasPattern,
  alpha: number,
  ...box: [x: number, y: number, width: number, height: number]
): void {
  paint.fillStyle = colour;
  paint.globalAlpha = alpha;
  paint.fillRect(...box);
  paint.globalAlpha = 1;
}

/** Text on a patch of its own, kept inside the canvas. */
export function tag(
  paint: CanvasRenderingContext2D,
  text: string,
  x: number,
  y: number,
  colour: string,
  back = theme.back,
  alpha = 0.85,
): void {
  const width = paint.measureText(text).width + 8;
  const left = Math.max(0, Math.min(x, paint.canvas.clientWidth - width));
  fill(paint, back, alpha, left, y - 7, width, 14);
  paint.fillStyle = colour;
  paint.fillText(text, left + 4, y + 0.5);
}

/** Follows a drag from `down`. `onEnd` learns whether the pointer moved enough to be no click. */
export function drag(
  down: PointerEvent,
  onMove: (event: PointerEvent) => void,
  onEnd?: (hasMoved: boolean) => void,
): void {
  const target = down.currentTarget as HTMLElement;
  const ending = new AbortController();
  let hasMoved = false;
  target.setPointerCapture(down.pointerId);
  const listen = (
    type: 'pointermove' | 'pointerup' | 'pointercancel',
    react: (event: PointerEvent) => void,
  ): void =>
    target.addEventListener(type, (event) => event.pointerId === down.pointerId && react(event), {
      signal: ending.signal,
    });
  listen('pointermove', (event) => {
    hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
    if (hasMoved) onMove(event);
  });
  for (const type of ['pointerup', 'pointercancel'] as const)
    listen(type, () => {
      ending.abort();
      onEnd?.(hasMoved || type === 'pointercancel');
    });
}

/** From 0 at an element's left edge to 1 at its right. */
export function shareAcross(element: Element, { clientX }: { clientX: number }): number {
  const { left, width } = element.getBoundingClientRect();
  return Math.max(0, Math.min((clientX - left) / width, 1));
}
