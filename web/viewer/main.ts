// The viewer that the command serves or writes as a report file. As a run goes, it keeps up to date.
import { afterClick, ask, connect, isReportFile, link } from './link.js';
import { showOutline, showProgress, splash, startViewer } from './page.js';
import { state } from './state.js';

const [LOADING_POLL_MS, LIVE_POLL_MS] = [25, 200];

async function run(): Promise<void> {
  await connect();
  if (isReportFile()) return showOutline();
  for (;;) {
    const status = await ask('status', { paused: state.view !== null });
    await afterClick();
    // The file has been replaced by one that has no frames yet.
    if (!status.has_trace && !splash.isConnected) return location.replace(location.search);
    if (!status.has_trace) showProgress(status);
    else if (splash.isConnected || (state.run !== 'base' && status.generation !== link.generation))
      await showOutline();
    if (status.phase === 'ready' && !status.has_trace)
      throw new Error('The run ended with no frames.');
    if (status.phase === 'ready') return;
    await new Promise((resolve) =>
      setTimeout(resolve, status.phase === 'loading' ? LOADING_POLL_MS : LIVE_POLL_MS),
    );
  }
}

startViewer(run);
