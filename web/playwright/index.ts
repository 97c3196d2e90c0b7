// `gpulap/playwright`: records part of a test, and gives the report for assertions.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Detail, Instrumentation, Recorder } from '../api/types.js';
import type { Report } from './report.js';

export type * from './report.js';

/** What gpulap needs of Playwright's Frame and Page, in any of its versions. */
export interface Frame {
  evaluate<Result>(script: string): Promise<Result>;
}

export interface Page {
  addInitScript(script: string): Promise<unknown>;
  frames(): Frame[];
}

export interface RecordOptions {
  /** Where to keep the capture, as for `gpulap compare`. By default it is not kept. */
  output?: string;
  /** Frames longer than this are over budget. Default 25. */
  budgetMs?: number;
  /** Default `dispatch`. */
  detail?: Detail;
}

export interface Profiler {
  /** Records the frames that the page draws while `steps` runs. The page must not navigate meanwhile. */
  record(steps: () => Promise<unknown>, options?: RecordOptions): Promise<Report>;
}

interface InPage {
  instrumentation: Instrumentation;
  recorder?: Recorder;
}

const IN_PAGE = "globalThis[Symbol.for('gpulap.playwright')]";
const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

// These two are sent to the page as text.
function start(own: InPage & { createRecorder(): Recorder }, detail: Detail): void {
  own.recorder = Object.assign(own.createRecorder(), { detail });
  own.instrumentation.start(own.recorder);
}

async function stop(own: InPage): Promise<string> {
  own.instrumentation.stop();
  return (await own.recorder?.saveCapture()) ?? '';
}

/** Undefined for a frame that has no probe, or that has gone. */
function callIn<Result>(
  frame: Frame,
  run: (...values: never[]) => Result,
  value?: string,
): Promise<Awaited<Result> | undefined> {
  return frame
    .evaluate<Awaited<Result>>(
      `${IN_PAGE} && (${String(run)})(${IN_PAGE}, ${JSON.stringify(value)})`,
    )
    .catch(() => undefined);
}

async function reportOn(capture: string, { output, budgetMs }: RecordOptions): Promise<Report> {
  const folder = await mkdtemp(join(tmpdir(), 'gpulap-'));
  try {
    const path = output ?? join(folder, 'capture.jsonl');
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, capture);
    const words = ['report', '--json', ...(budgetMs ? [`--budget=${budgetMs}`] : []), '--', path];
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [beside('command/main.js'), ...words],
      { maxBuffer: Infinity },
    );
    return JSON.parse(stdout) as Report;
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Call it before the page is loaded. The probe stays idle until `record`. */
export async function profile(page: Page): Promise<Profiler> {
  const library = await readFile(beside('webgl.global.js'), 'utf8');
  await page.addInitScript(
    `(() => {${library}\n${IN_PAGE} ??= { instrumentation: gpulap.instrument(), createRecorder: gpulap.createRecorder };})()`,
  );
  return {
    async record(steps, options = {}) {
      const frames = page.frames();
      await Promise.all(frames.map((frame) => callIn(frame, start, options.detail ?? 'dispatch')));
      let captures: (string | undefined)[];
      try {
        await steps();
      } finally {
        captures = await Promise.all(frames.map((frame) => callIn(frame, stop)));
      }
      // Of a page and its iframes, the one that did the most.
      const capture = captures.reduce(
        (most = '', each = '') => (each.length > most.length ? each : most),
        '',
      );
      if (!capture)
        throw new Error(
          'gpulap recorded no frames. Call profile(page) before page.goto(), and record() after it. The page must draw, and must not navigate, while it is recorded.',
        );
      return reportOn(capture, options);
    },
  };
}
