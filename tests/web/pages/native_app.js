// The React Native panel through react-native-web, over a real WebGPU scene in a worker.
import { createElement } from 'react';
import { createRoot } from 'react-dom/client';
import { GpuDebugPanel, remoteProfile } from '../../../build/web/react-native.js';
import { workerChannel } from '../../../examples/react-native/worker_channel.js';

const worker = new Worker('native_scene.js', { type: 'module' });
const scene = remoteProfile(workerChannel(worker));
const style = { position: 'absolute', left: 8, right: 8, bottom: 8 };
createRoot(document.body.appendChild(document.createElement('div'))).render(
  createElement(GpuDebugPanel, {
    scene,
    style,
    onTrace: (json) => (window.trace = JSON.parse(json)),
  }),
);
