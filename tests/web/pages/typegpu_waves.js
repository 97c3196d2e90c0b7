import tgpu from 'typegpu';
import * as d from 'typegpu/data';
import { errors, nextFrame, tell, watch } from './common.js';

const root = await tgpu.init();
watch(root.device);
const cells = root.createMutable(d.arrayOf(d.u32, 64));

function stage(name, expression) {
  const compute = tgpu
    .computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [64] })(
      `{ cells[in.id.x] = ${expression}; }`,
    )
    .$uses({ cells });
  return root.createComputePipeline({ compute }).$name(name);
}

const stages = [
  stage('stir', 'cells[in.id.x] * 31u + in.id.x'),
  stage('settle', 'cells[in.id.x] ^ (cells[in.id.x] >> 3u)'),
];
for (let frame = 0; frame < 20; frame++) {
  await nextFrame();
  for (const pipeline of stages) pipeline.dispatchWorkgroups(1);
}
await tell({ cells: await cells.read(), errors });
