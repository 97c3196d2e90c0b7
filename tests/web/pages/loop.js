// A frame loop that does, at its 30th frame, what the option `then` says.
import { loop, options, tell } from './common.js';

const endings = {
  navigate() {
    location.href = `http://localhost:${location.port}/loop?label=second`;
  },
  stop: () => false,
  hang() {
    void tell('hanging');
    for (;;);
  },
  lose(device) {
    device.destroy();
    return false;
  },
  recover(device) {
    device.destroy();
    void loop('recovered');
    return false;
  },
  ask: () => void confirm('Go on?'),
};

if (options.features === 'none') GPUSupportedFeatures.prototype.has = () => false;

await loop(options.label ?? 'work', {
  useTimer: 'timer' in options,
  onFrame(frame, device) {
    for (const end = performance.now() + Number(options.spin ?? 0); performance.now() < end;);
    return frame === 30 ? endings[options.then]?.(device) : true;
  },
});
