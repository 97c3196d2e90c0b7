// Numbers as people read them.

type Scale = [size: number, name: string][];
const SCALES = {
  ns: [
    [1e9, 's'],
    [1e6, 'ms'],
    [1e3, 'µs'],
    [1, 'ns'],
  ],
  bytes: [
    [1e9, 'GB'],
    [1e6, 'MB'],
    [1e3, 'kB'],
    [1, 'B'],
  ],
  count: [
    [1e9, 'G'],
    [1e6, 'M'],
    [1, ''],
  ],
} satisfies Record<string, Scale>;
let scale: Scale = SCALES.ns;

/** Some profiles weigh in bytes or in counts. Every time below is then written in that unit. */
export const setUnit = (unit: keyof typeof SCALES): void => void (scale = SCALES[unit]);

const unitOf = (ns: number): [number, string] =>
  scale.find(([size]) => Math.abs(ns) >= size) ?? scale.at(-1) ?? [1, 'ns'];

export const count = (value: number): string => value.toLocaleString('en-US');

export const counted = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** To four digits. */
export function time(ns: number | null | undefined): string {
  if (ns === null || ns === undefined) return '–';
  const [size, unit] = unitOf(ns);
  const value = Math.abs(ns) / size;
  return `${(ns / size).toFixed(size === 1 || value >= 1000 ? 0 : value >= 100 ? 1 : value >= 10 ? 2 : 3)} ${unit}`;
}

/** To three digits, for a length that comes from pixels. */
export function roughTime(ns: number): string {
  const [size, unit] = unitOf(Number(ns.toPrecision(3)));
  return `${Number((Math.round(ns) / size).toPrecision(3))} ${unit}`;
}

/** To the nanosecond, or to `stepNs`, in the unit that suits `unitNs`. */
export function exactTime(ns: number, stepNs?: number, unitNs = ns): string {
  const [size, unit] = unitOf(unitNs);
  const digits = Math.max(0, Math.ceil(Math.log10(size / (stepNs ?? 1)) - 1e-9));
  const text = (ns / size).toFixed(digits);
  return `${stepNs || !digits ? text : text.replace(/\.?0+$/, '')} ${unit}`;
}

export const change = (ns: number): string =>
  ns ? `${ns > 0 ? '+' : '−'}${time(Math.abs(ns))}` : '0';

export const percent = (part: number, whole: number): string =>
  whole ? `${((100 * part) / whole).toFixed(1)}%` : '–';

export function quantity(value: number): string {
  if (Math.abs(value) >= 1e4)
    return value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
  return String(Number(value.toPrecision(3)));
}

/** The least of 1, 2, 5, 10 and so on that is not below `least`. */
export function roundStep(least: number): number {
  const decade = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return ([1, 2, 5].find((step) => step * decade >= least) ?? 10) * decade;
}

export const nameOf = (name: string): string => name || '(unnamed)';
