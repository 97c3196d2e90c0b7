// Runs the engine's sampling profiler, so that the command can name the functions and the garbage
// collection in long frames (src/recording/receive/frame_samples.h). The console's methods do
// nothing unless the command has enabled the profiler.
import type { Connection } from './connection.js';

const PROFILE_MS = 15_000;

type Method = ((title: string) => void) | undefined;
const { profile, profileEnd } = console as unknown as Record<string, Method>;

/** Returns a function that sends the last profile. */
export function startSampling(connection: Connection, nowMs: () => number): () => void {
  let title = '';
  function begin(): void {
    title = `gpulap ${String(nowMs())}`;
    profile?.(title);
  }
  function end(ended: string): void {
    connection.tell('profile');
    profileEnd?.(ended);
  }
  begin();
  // The next profile begins before the last ends. A profiler that starts afresh would stall the
  // page while it lists all code.
  connection.every(PROFILE_MS, () => {
    const last = title;
    if (!last) return;
    begin();
    end(last);
  });
  return () => {
    if (title) end(title);
    title = '';
  };
}
