// The page probe and the native probe report facts to one set of rules, so they must agree.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorkbench } from '../web/support/gpulap.js';
import { hasCondaPackages, lavapipe, record, root, rowsOfType } from './support.js';

const bench = useWorkbench();

function capturedFrameOf(file) {
  const [{ capture }] = rowsOfType(file, 'frame_capture');
  return capture.commands.map(({ kind, displayName, uses, after }) => ({
    name: `${kind} ${displayName}`,
    uses: uses
      .map(({ resource, access, assumed }) => `${access} ${resource.label}${assumed ? '?' : ''}`)
      .sort(),
    after: after.flatMap(({ from }) => from ?? []).sort(),
  }));
}

test.runIf(hasCondaPackages)(
  'one scene gives the same captured frame on a page and natively',
  async () => {
    const native = record(
      [
        join(root, '.deps/pygfx/bin/python'),
        join(root, 'tests/native/programs/scripted_scene.py'),
        join(root, 'tests/web/pages/scripted_scene.json'),
      ],
      [],
      { ...lavapipe, WGPU_BACKEND_TYPE: 'Vulkan' },
    );
    const { status, stderr } = await native;
    expect(status, stderr).toBe(0);
    const expected = [
      { name: 'compute step', uses: ['read input', 'read-write odd?', 'write output'], after: [] },
      { name: 'copy copyBufferToBuffer', uses: ['read output', 'write vertices'], after: [0] },
      { name: 'render opaque', uses: ['read vertices', 'write colour', 'write depth'], after: [1] },
      {
        name: 'render glass',
        uses: ['read depth', 'read vertices', 'read-write colour'],
        after: [1, 2, 2],
      },
    ];
    expect(capturedFrameOf(native.file)).toEqual(expected);
    expect(capturedFrameOf(await bench.record('scripted_scene', '--frames', '20'))).toEqual(
      expected,
    );
  },
);
