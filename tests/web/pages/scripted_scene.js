// Makes the WebGPU calls of scripted_scene.json, as tests/native/programs/scripted_scene.py does.
import scene from './scripted_scene.json';

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const objects = { device, code: scene.code.join('\n') };

function make(calls) {
  const resolve = (_, value) =>
    typeof value === 'string' && value[0] === '$' ? objects[value.slice(1)] : value;
  for (const [target, method, args, result] of calls)
    objects[result] = objects[target][method](...JSON.parse(JSON.stringify(args), resolve));
}

make(scene.setup);
requestAnimationFrame(function frame() {
  objects.encoder = device.createCommandEncoder();
  make(scene.frame);
  device.queue.submit([objects.encoder.finish()]);
  requestAnimationFrame(frame);
});
