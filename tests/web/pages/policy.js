// Tells whether WebAssembly has run in this page, which has none of its own, and any violations.
import { errors, loop, tell } from './common.js';

let isWebAssembly = false;
const { prototype } = WebAssembly.Memory;
const { get } = Object.getOwnPropertyDescriptor(prototype, 'buffer');
Object.defineProperty(prototype, 'buffer', {
  get() {
    isWebAssembly = true;
    return get.call(this);
  },
});
await loop('work', {
  onFrame(frame) {
    if (frame === 10) void tell({ isWebAssembly, errors });
  },
});
