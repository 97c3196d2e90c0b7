// WebGPU in every kind of realm, and none in the top page.
import { errors, loop, tell } from './common.js';

if (window === top) {
  const frame = document.createElement('iframe');
  frame.src = `http://localhost:${location.port}/realms`;
  document.body.append(frame);
  new Worker('realm_worker.js?label=module worker', { type: 'module' });
  new SharedWorker('realm_worker.js?label=shared worker', { type: 'module' });
  const source = `self.label = 'blob worker'; import('${location.origin}/realm_worker.js')`;
  new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
} else {
  new Worker('realm_worker.js?label=worker in a frame', { type: 'module' });
  const blocked = await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).then(
    () => false,
    () => true,
  );
  await loop('cross-origin frame', {
    onFrame(frame) {
      if (frame === 20) void tell({ blocked, errors });
    },
  });
}
