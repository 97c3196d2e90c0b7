// A menu that draws, and a level behind a form. ?marks brackets thirty frames of the level.
import { computePass, kernel, newDevice, nextFrame, options, submit, tell } from './common.js';

const device = await newDevice();
const work = kernel(device, undefined, 1000);
const user = Object.assign(document.createElement('input'), { id: 'user' });
const play = Object.assign(document.createElement('button'), { id: 'play', textContent: 'Play' });
document.body.append(user, play);

let label = 'menu';
let levelFrame = 0;
play.onclick = (event) => {
  label = 'level';
  tell({ user: user.value, isTrusted: event.isTrusted, size: [innerWidth, innerHeight] });
};
for (;;) {
  await nextFrame();
  if (label === 'level' && 'marks' in options && ++levelFrame % 30 === 10)
    performance.mark(levelFrame === 10 ? 'begin' : 'end');
  const name = levelFrame >= 10 && levelFrame <= 40 ? 'marked' : label;
  submit(device, (encoder) => computePass(encoder, { label: name }, work));
}
