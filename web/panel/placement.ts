// The panel's settings: where it is and how large, moved and resized by pointer or arrow keys, and
// kept on the screen.
import type { Detail } from '../api/types.js';
import { DETAILS } from '../core/exports.js';
import { arrowOf } from './dom.js';

const STORAGE_KEY = 'gpulap.panel';
const KEY_STEP_PX = 12;
/** On a narrower or lower screen, the whole panel would cover much of the page. */
const ROOMY_PX = 480;
const COLLAPSED_PX = 88;

export interface Place {
  left: number;
  /** Undefined until it has been moved: it then rests on the bottom of the window. */
  top: number | undefined;
  width: number;
  graphHeight: number;
  isCollapsed: boolean;
  spans?: boolean;
  /** Only once the user has chosen one. */
  detail?: Detail;
}

const clamp = (value: number, least: number, most: number): number =>
  Math.round(Math.max(least, Math.min(value, most)));

export function loadPlace(remembers: boolean): Place {
  const place: Place = {
    left: 12,
    top: undefined,
    width: 420,
    graphHeight: 60,
    isCollapsed: Math.min(innerWidth, innerHeight) < ROOMY_PX,
  };
  try {
    const saved = JSON.parse((remembers && localStorage.getItem(STORAGE_KEY)) || '{}') as Place;
    for (const key of ['left', 'top', 'width', 'graphHeight'] as const)
      if (Number.isFinite(saved[key])) place[key] = saved[key] as number;
    for (const key of ['isCollapsed', 'spans'] as const)
      if (typeof saved[key] === 'boolean') place[key] = saved[key];
    place.detail = DETAILS.find((detail) => detail === saved.detail);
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
  const shownPx = place.isCollapsed ? COLLAPSED_PX : width;
  const left = clamp(place.left, 0, innerWidth - shownPx);
  const top = place.top === undefined ? undefined : clamp(place.top, 0, innerHeight - 48);
  const graphHeight = clamp(place.graphHeight, 28, 240);
  Object.assign(style, {
    width: `${shownPx}px`,
    inset: top === undefined ? `auto auto 12px ${left}px` : `${top}px auto auto ${left}px`,
    // It rises by as much as it would reach below the window.
    translate: top === undefined ? '' : `0 min(0px, ${innerHeight - top}px - 100%)`,
    maxHeight: `${innerHeight - 20}px`,
  });
  style.setProperty('--graph', `${graphHeight}px`);
  return { ...place, left, top, width, graphHeight };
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
