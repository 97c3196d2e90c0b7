// The colours of the canvases. They follow the style sheet's theme.
import { state, tell, update, watch } from './state.js';

// The names with the most time take the first, which are vivid and far apart. None is the red that
// means over budget.
const HUES = [255, 62, 322, 198, 102, 142, 290, 0, 172, 42, 228, 125, 340, 82, 270, 210];
const VIVID_COUNT = 6;
const PARTS = [
  'back',
  'band',
  'line',
  'grid',
  'text',
  'faint',
  'accent',
  'good',
  'bad',
  'muted',
  'warn',
  'ink',
] as const;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

export const theme = {
  ...(Object.fromEntries(PARTS.map((part) => [part, ''])) as Record<
    (typeof PARTS)[number],
    string
  >),
  /** By the colour numbers of src/viewer/answers/state.h. */
  fills: [] as string[],
  /** The same as a pixel of ImageData, with no alpha. */
  fillBits: [] as number[],
  font: '',
  /** For time in which frames were not kept. */
  hatch: '' as string | CanvasPattern,
};

const isDark = (): boolean =>
  ['light', 'dark'].includes(state.theme) ? state.theme === 'dark' : prefersDark.matches;

function hatching(colour: string): CanvasPattern | string {
  const paint = new OffscreenCanvas(8, 8).getContext('2d');
  if (!paint) return colour;
  paint.strokeStyle = colour;
  paint.stroke(new Path2D('M-1 1l2 -2M-1 9l10 -10M7 9l2 -2'));
  return paint.createPattern(paint.canvas, 'repeat') ?? colour;
}

function bitsOf(colours: string[]): number[] {
  const paint = new OffscreenCanvas(colours.length, 1).getContext('2d', {
    willReadFrequently: true,
  });
  if (!paint) return [];
  colours.forEach((colour, x) => {
    paint.fillStyle = colour;
    paint.fillRect(x, 0, 1, 1);
  });
  return [...new Uint32Array(paint.getImageData(0, 0, colours.length, 1).data.buffer)].map(
    (bits) => bits & 0xffffff,
  );
}

function apply(): void {
  const root = document.documentElement;
  root.dataset.theme = isDark() ? 'dark' : 'light';
  const style = getComputedStyle(root);
  for (const part of PARTS) theme[part] = style.getPropertyValue(`--${part}`);
  const named = HUES.map(
    (hue, i) =>
      `oklch(${(isDark() ? 0.72 : 0.77) + (i >= VIVID_COUNT || hue === 102 ? 0.09 : 0)} ${i < VIVID_COUNT ? 0.135 : 0.075} ${hue})`,
  );
  theme.fills = [...named, theme.good, theme.bad, theme.muted, theme.muted];
  theme.fills.forEach((fill, colour) => root.style.setProperty(`--fill-${colour}`, fill));
  theme.font = `11px ${style.fontFamily}`;
  theme.fillBits = bitsOf(theme.fills);
  theme.hatch = hatching(theme.muted);
  tell(['colours']);
}

export const fillOf = (colour: number): string => `var(--fill-${colour})`;
export const toggleTheme = (): void => update({ theme: isDark() ? 'light' : 'dark' });

export function startTheme(): void {
  prefersDark.addEventListener('change', apply);
  watch(['theme'], apply);
  apply();
}
