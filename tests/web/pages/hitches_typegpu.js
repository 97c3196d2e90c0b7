import tgpu from 'typegpu';
import * as d from 'typegpu/data';
import { options } from './common.js';
import { prepareHitches } from './hitches.js';

const root = await tgpu.init();
const cells = root.createMutable(d.arrayOf(d.u32, 64));
const compute = tgpu
  .computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [64] })(
    '{ cells[in.id.x] = cells[in.id.x] * 31u + in.id.x; }',
  )
  .$uses({ cells });
const stir = root.createComputePipeline({ compute }).$name('stir');
const plant = await prepareHitches(root.device, options.plan, Number(options.between ?? 20));
requestAnimationFrame(function step() {
  plant();
  stir.dispatchWorkgroups(1);
  requestAnimationFrame(step);
});
