import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gpulap, run, useWorkbench } from './support/gpulap.js';
import { root } from './support/site.js';

const bench = useWorkbench();

test('the command and the package have one version', async () => {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  expect((await gpulap(['--version'])).stdout).toBe(`gpulap ${version}\n`);
});

test('the include check catches an upward include and a system header outside os/', async () => {
  mkdirSync(join(bench.folder, 'low'));
  writeFileSync(join(bench.folder, 'layers.txt'), 'low anywhere\nhigh tool low\n');
  writeFileSync(
    join(bench.folder, 'low/a.c'),
    '#include "low/a.h"\n#include "high/b.h"\n#include <unistd.h>\n',
  );
  const { status, stdout } = await run(join(root, 'scripts/check-includes.sh'), [bench.folder]);
  expect([status, stdout.match(/a\.c:\d/g)]).toEqual([1, ['a.c:2', 'a.c:3']]);
});
