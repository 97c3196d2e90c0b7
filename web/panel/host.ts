// The panel's element in the program's page: above all else, and no bother to the program's input.
import styles from './panel.css';

/** A program's camera controls must not answer to these. Releases pass, or its drags would stick. */
const OWN_EVENTS = [
  'pointerdown',
  'mousedown',
  'touchstart',
  'click',
  'auxclick',
  'contextmenu',
  'dblclick',
  'wheel',
  'keydown',
];
/** The keys that work the panel's controls. All others are the program's. */
const OWN_KEYS = /^(Arrow|Enter| |Escape)/;

/** Returns the element, and a function to call now and then, which keeps the panel on top. */
export function createHost(panel: HTMLElement): [HTMLElement, () => void] {
  const host = document.createElement('gpulap-panel');
  const root = host.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];
  root.append(panel);
  for (const type of OWN_EVENTS)
    root.addEventListener(
      type,
      (event) => {
        const isTyping = event.target instanceof HTMLInputElement;
        if (type !== 'keydown' || isTyping || OWN_KEYS.test((event as KeyboardEvent).key))
          event.stopPropagation();
        // A click leaves the focus where the program has it.
        if (type === 'mousedown' && !isTyping) event.preventDefault();
      },
      { passive: type !== 'mousedown' },
    );

  let cover: Element | undefined;
  function stayOnTop(): void {
    const next = [...document.querySelectorAll(':modal')].pop();
    if (next === cover && host.isConnected) return;
    cover = next;
    // Only what is inside a modal dialog or a fullscreen element takes input. Otherwise it goes
    // beside the body, which may not exist yet, and whose children belong to the program.
    (cover?.matches('canvas,video,img,iframe') === false && !cover.shadowRoot
      ? cover
      : document.documentElement
    ).append(host);
    panel.popover = cover ? 'manual' : null;
    if (cover) panel.showPopover();
  }
  return [host, stayOnTop];
}
