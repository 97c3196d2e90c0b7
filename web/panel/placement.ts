// Where the panel is and how large: moved and resized by pointer or arrow keys, kept on the screen.
import { arrowOf } from './dom.js';

const STORAGE_KEY = 'gpulap.panel';
const KEY_STEP_PX = 12;

export interface Place {
  left: number;
  /** Undefined until it has been moved: it then rests on the bottom of the window. */
  top: number | undefined;
  width: number;
  graphHeight: number;
}

const clamp = (value: number, least: number, most: number): number =>
  Math.round(Math.max(least, Math.min(value, most)));

export function loadPlace(remembers: boolean): Place {
  const place: Place = { left: 12, top: undefined, width: 420, graphHeight: 60 };
  try {
    const saved = JSON.parse((remembers && localStorage.getItem(STORAGE_KEY)) || '{}') as Place;
    for (const key of Object.keys(place) as (keyof Place)[])
      if (Number.isFinite(saved[key])) place[key] = saved[key] as number;
  } catch {
    // Storage may be forbidden, or hold something else.
  }
  return place;
}

export function savePlace(place: Place): void {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(place));
  } catch {
    // The place then lasts for this page only.
  }
}

/** Puts the panel at its place, as far as the window allows, and returns where that is. */
export function applyPlace({ style }: HTMLElement, place: Place): Place {
  const width = clamp(place.width, 260, Math.min(innerWidth - 8, 960));
  const left = clamp(place.left, 0, innerWidth - width);
  const top = place.top === undefined ? undefined : clamp(place.top, 0, innerHeight - 120);
  Object.assign(style, {
    width: `${width}px`,
    left: `${left}px`,
    top: top === undefined ? '' : `${top}px`,
    bottom: top === undefined ? '12px' : '',
    maxHeight: `${innerHeight - (top ?? 20)}px`,
  });
  return { left, top, width, graphHeight: clamp(place.graphHeight, 28, 240) };
}

/** `begin` returns what to call with the distance moved since then. */
export function onDrag(
  handle: HTMLElement,
  begin: () => (x: number, y: number) => void,
  end: () => void,
): void {
  handle.onpointerdown = (down) => {
    if (down.button || (down.target as Element).closest('button')) return;
    const move = begin();
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = ({ clientX, clientY }) => {
      move(clientX - down.clientX, clientY - down.clientY);
    };
  };
  handle.onlostpointercapture = () => {
    handle.onpointermove = null;
    end();
  };
  handle.onkeydown = (event) => {
    const step = event.target === handle && arrowOf(event);
    if (!step) return;
    event.preventDefault();
    begin()(step[0] * KEY_STEP_PX, step[1] * KEY_STEP_PX);
    end();
  };
}
