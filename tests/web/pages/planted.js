// Steady frames, but for one slow function, one slow pass and one slow layout.
import { makeWork } from './planted_work.js';

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const work = makeWork(device);
const text = document.body.appendChild(document.createElement('div'));
await work.warmUp();
await fetch('beside.txt?token=planted-secret');

function reflow() {
  text.innerHTML = '<p>Some words that have to be broken into lines.</p>'.repeat(20_000);
  text.dataset.height = text.offsetHeight;
  text.remove();
}

let index = 0;
async function onFrame() {
  if (index === 45) reflow();
  await work.frame(index++);
  requestAnimationFrame(onFrame);
}
requestAnimationFrame(onFrame);
