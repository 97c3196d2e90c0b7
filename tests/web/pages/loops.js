// Programs whose frames are not simply their animation callbacks. ?kind picks one.
import {
  computePass,
  kernel,
  loop,
  newDevice,
  options,
  read,
  storage,
  submit,
  tell,
} from './common.js';

const device = options.kind === 'popup' || options.kind === 'leave' ? undefined : await newDevice();
const work = device && kernel(device, 'work', 100);
const draw = () => submit(device, (encoder) => computePass(encoder, { label: 'scene' }, work));
/** @param {number} ms */
function spin(ms) {
  for (const end = performance.now() + ms; performance.now() < end;);
}
/** @param {FrameRequestCallback} callback @param {Window} view */
function everyFrame(callback, view = window) {
  view.requestAnimationFrame(function frame(now) {
    view.requestAnimationFrame(frame);
    callback(now);
  });
}

const KINDS = {
  cap() {
    let last = -Infinity;
    everyFrame((now) => {
      if (now - last < 195) return;
      last = now;
      draw();
    });
  },
  timer() {
    everyFrame(() => {});
    setInterval(draw, 200);
  },
  async inference() {
    everyFrame(() => {});
    for (let step = 0; step < 100; step++) {
      draw();
      await device.queue.onSubmittedWorkDone();
    }
    await tell('done');
  },
  iframe() {
    document.body.append(document.createElement('iframe'));
    everyFrame(() => (draw(), spin(30), draw()), window[0]);
  },
  awaits() {
    everyFrame(async () => {
      draw();
      for (let step = 0; step < 20; step++) await undefined;
      spin(40);
    });
  },
  readback() {
    const buffer = storage(device, 16);
    requestAnimationFrame(async function frame() {
      draw();
      await read(device, buffer);
      spin(60);
      requestAnimationFrame(frame);
    });
  },
  wrapped() {
    const request = window.requestAnimationFrame;
    window.requestAnimationFrame = (callback) =>
      request(function reported(now) {
        callback(now);
      });
    requestAnimationFrame(function physics() {
      spin(30);
      requestAnimationFrame(physics);
    });
    requestAnimationFrame(function paint() {
      performance.mark('painting');
      spin(5);
      performance.measure('brushes', 'painting');
      draw();
      requestAnimationFrame(paint);
    });
  },
  freeze() {
    let count = 0;
    everyFrame(() => {
      draw();
      if (++count < 20) return;
      void tell('frozen');
      spin(100_000);
    });
  },
  leave: () =>
    loop('first', {
      onFrame(frame) {
        if (frame < 20) return true;
        spin(1800);
        location.replace('loops?kind=told');
        return false;
      },
    }),
  popup: () => open('loops?kind=told'),
  told() {
    let count = 0;
    everyFrame(() => {
      draw();
      if (++count === 10) void tell('drawn');
    });
  },
};
await KINDS[options.kind]();
