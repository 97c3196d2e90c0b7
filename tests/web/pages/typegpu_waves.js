import tgpu from 'typegpu';
import * as d from 'typegpu/data';
import { errors, nextFrame, options, tell, watch } from './common.js';

const root = await tgpu.init();
watch(root.device);
// With ?full it has enough work for a hardware GPU, and does not end. ?endless keeps it small.
const isFull = 'full' in options;
const groupCount = isFull ? 65535 : 1;
const cells = root.createMutable(d.arrayOf(d.u32, 64 * groupCount));

function stage(name, expression) {
  const compute = tgpu
    .computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [64] })(
      `{ for (var i = 0u; i < ${isFull ? 1000 : 1}u; i++) { cells[in.id.x] = ${expression}; } }`,
    )
    .$uses({ cells });
  return root.createComputePipeline({ compute }).$name(name);
}

const stages = [
  stage('stir', 'cells[in.id.x] * 31u + in.id.x'),
  stage('settle', 'cells[in.id.x] ^ (cells[in.id.x] >> 3u)'),
];
for (let frame = 0; frame < 20 || isFull || 'endless' in options; frame++) {
  await nextFrame();
  for (const pipeline of stages) pipeline.dispatchWorkgroups(groupCount);
}
await tell({ cells: await cells.read(), errors });
