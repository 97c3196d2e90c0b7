import { animate, serveProfile } from '../../../build/web/recording.js';
import { workerChannel } from '../../../examples/react-native/worker_channel.js';
import { computePass, kernel, newDevice, submit } from './common.js';

serveProfile(workerChannel(self));
const device = await newDevice({ requiredFeatures: ['timestamp-query'] });
const kernels = [kernel(device, 'drop', 5000), kernel(device, 'clear rows', 15000)];
animate(function stepGame() {
  submit(device, (encoder) => computePass(encoder, {}, ...kernels));
});
