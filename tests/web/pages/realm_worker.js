import { errors, loop, options, tell } from './common.js';

const beside = self.label ? undefined : await (await fetch('beside.txt')).text();
await loop(self.label ?? options.label, {
  useTimer: options.label !== 'module worker',
  onFrame(frame) {
    if (frame === 20) void tell({ beside, errors });
  },
});
