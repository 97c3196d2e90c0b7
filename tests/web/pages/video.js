// A program whose only frames are those of a video.
import { computePass, kernel, newDevice, submit } from './common.js';

const device = await newDevice();
const work = kernel(device, 'filter', 1000);
const canvas = document.createElement('canvas');
const paint = canvas.getContext('2d');
setInterval(() => paint.fillRect(Math.random() * 100, 0, 9, 9), 40);
const video = Object.assign(document.createElement('video'), {
  muted: true,
  srcObject: canvas.captureStream(),
});
document.body.append(video);
video.requestVideoFrameCallback(function onVideoFrame() {
  submit(device, (encoder) => computePass(encoder, undefined, work));
  video.requestVideoFrameCallback(onVideoFrame);
});
await video.play();
