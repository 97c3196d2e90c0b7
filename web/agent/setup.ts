// The helpers of --click and --setup. They find elements here, and the command sends the real
// input.
import { saveClock } from '../probe/native.js';
import type { Connection } from './connection.js';

const POLL_MS = 50;
/** Long enough for a click's handlers to begin a navigation, or to replace a render loop. */
const AFTERMATH_MS = 50;

interface Point {
  x: number;
  y: number;
}

/** Also looks into open shadow roots, and into frames of the same origin. */
function* elementsMatching(selector: string, root: ParentNode): Generator<Element> {
  yield* root.querySelectorAll(selector);
  for (const element of root.querySelectorAll('*')) {
    const inner = element.shadowRoot ?? (element as Partial<HTMLIFrameElement>).contentDocument;
    if (inner && element.localName !== 'gpulap-panel') yield* elementsMatching(selector, inner);
  }
}

function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width * height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** The first visible match, or why there is none. */
function find(selector: string): Element | string {
  const matches = [...elementsMatching(selector, document)];
  return (
    matches.find(isVisible) ??
    (matches.length ? `'${selector}' is not visible` : `no element matches '${selector}'`)
  );
}

/** Where a click reaches the element, in the top page's pixels; or why none can. */
function clickPointOf(selector: string): Point | string {
  const element = find(selector);
  if (typeof element === 'string') return element;
  if (element.matches(':disabled')) return `'${selector}' is disabled`;
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const view = element.ownerDocument.defaultView ?? window;
  const box = element.getBoundingClientRect();
  const point = {
    x: (Math.max(box.left, 0) + Math.min(box.right, view.innerWidth)) / 2,
    y: (Math.max(box.top, 0) + Math.min(box.bottom, view.innerHeight)) / 2,
  };
  const top = (element.getRootNode() as Document).elementFromPoint(point.x, point.y);
  if (!element.contains(top)) return `'${selector}' is covered by <${top?.localName ?? 'nothing'}>`;
  for (
    let frame = view.frameElement;
    frame;
    frame = frame.ownerDocument.defaultView?.frameElement ?? null
  ) {
    const { left, top: frameTop } = frame.getBoundingClientRect();
    point.x += left + frame.clientLeft;
    point.y += frameTop + frame.clientTop;
  }
  return point;
}

class Steps {
  inputDone: (() => void) | undefined;
  patienceMs = 0;
  readonly clock = saveClock();

  constructor(private readonly connection: Connection) {}

  wait = (ms: number): Promise<void> => {
    this.connection.tell('setup_waits', { ms });
    return new Promise((resolve) => this.clock.after(ms, resolve));
  };

  waitFor = (target: string | (() => unknown)): Promise<unknown> =>
    this.until(async () => {
      if (typeof target === 'string') return find(target);
      return (await target()) ? {} : `${String(target)} is still false`;
    });

  click = async (target: string | Point): Promise<void> => {
    const { x, y } =
      typeof target === 'string' ? await this.until(() => clickPointOf(target)) : target;
    await this.input({ action: 'click', x, y });
  };

  press = async (key: string, holdMs = 0): Promise<void> => {
    await this.input({ action: 'key_down', key });
    if (holdMs) await this.wait(holdMs);
    await this.input({ action: 'key_up', key });
  };

  type = async (selector: string, text: string): Promise<void> => {
    if (typeof text !== 'string') throw new Error('type() takes a selector and then a text');
    await this.click(selector);
    for (const character of text) await this.press(character === '\n' ? 'Enter' : character);
  };

  private input(facts: object): Promise<void> {
    return new Promise((resolve) => {
      this.inputDone = resolve;
      this.connection.tell('input', facts);
    });
  }

  /** Repeats `attempt` while it gives a string, which says what is still wrong. */
  private async until<Found extends object>(
    attempt: () => Found | string | Promise<Found | string>,
  ): Promise<Found> {
    for (const endMs = this.clock.nowMs() + this.patienceMs; ; await this.wait(POLL_MS)) {
      const found = await attempt();
      if (typeof found !== 'string') return found;
      if (this.clock.nowMs() > endMs)
        throw new Error(
          `after ${String(this.patienceMs / 1000)} s, ${found.replace(/\s+/g, ' ')}. If it only comes late, allow more time with --wait`,
        );
    }
  }
}

/** `control.setup(patienceMs)(step)` runs a step, and gives the time of its end in ms since 1970. */
export function offerSetup(connection: Connection): void {
  const steps = new Steps(connection);
  const { timeOrigin } = performance;
  connection.control.inputDone = () => steps.inputDone?.();
  connection.control.setup = (patienceMs) => async (step: (helpers: Steps) => Promise<unknown>) => {
    steps.patienceMs = Number(patienceMs);
    // The panel must not be in the way of a click.
    const panel = document.querySelector<HTMLElement>('gpulap-panel');
    panel?.style.setProperty('display', 'none', 'important');
    await step(steps);
    panel?.style.removeProperty('display');
    await steps.wait(AFTERMATH_MS);
    return timeOrigin + steps.clock.nowMs();
  };
}
