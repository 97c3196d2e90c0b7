import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFolder } from '../native/support.js';
import { gpulap, root, run } from '../support/gpulap.js';

test('the command and the package have one version', async () => {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  expect((await gpulap(['--version'])).stdout).toBe(`gpulap ${version}\n`);
});

test('the include check catches an upward include and a system header outside os/', async () => {
  const folder = newFolder();
  mkdirSync(join(folder, 'low'));
  writeFileSync(join(folder, 'layers.txt'), 'low anywhere\nhigh tool low\n');
  writeFileSync(
    join(folder, 'low/a.c'),
    '#include "low/a.h"\n#include "high/b.h"\n#include <unistd.h>\n',
  );
  const { status, stdout } = await run(join(root, 'scripts/check-includes.sh'), [folder]);
  expect([status, stdout.match(/a\.c:\d/g)]).toEqual([1, ['a.c:2', 'a.c:3']]);
});
