// Three workers: one returns, one is terminated, and one still runs at process.exit.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

function workerSpin() {
  for (const end = performance.now() + 100; performance.now() < end;);
}

if (process.send) {
  console.log(`fork has ${process.env.NODE_OPTIONS}`);
} else if (isMainThread) {
  const workers = [false, true, true].map(
    (stays) => new Worker(new URL(import.meta.url), { workerData: stays }),
  );
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  await workers[1].terminate();
  await once(fork(new URL(import.meta.url)), 'exit');
  process.exit();
} else {
  workerSpin();
  parentPort.postMessage('done');
  if (workerData) setInterval(() => {}, 1000);
}
