// Other programs' files in the viewer: arguments as dimensions, and profiles with no times.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from './support/site.js';
import { groupsOf, tableOf, useViewer } from './support/viewer.js';
import { eventually } from './support/viewer_page.js';

const viewer = useViewer();

test('an argument groups, filters and is searched', async () => {
  const file = join(root, 'tests/cases/31_onnx_op_name.json');
  const page = await viewer.open(await viewer.serve(file));
  for (const [text, tally] of [
    ['conv', '3'],
    ['arg:op_name=Gemm', '1'],
    ['op_name', 'none'],
  ]) {
    await page.getByLabel('Search names').fill(text);
    await eventually(() => page.locator('.search output').textContent()).toBe(tally);
  }
  await page.getByLabel('Group by').selectOption('arg:op_name');
  expect((await tableOf(page)).slice(1)).toEqual(
    (await groupsOf(file, '--by', 'arg:op_name')).slice(1),
  );
  await page.locator('.analysis').getByText('Conv', { exact: true }).click();
  await page.getByLabel('Group by').selectOption('name');
  expect(await tableOf(page)).toEqual(await groupsOf(file, '--where', 'arg:op_name=Conv'));
});

test('folded stacks open on their flame graph, with no timeline and no unit of time', async () => {
  const page = await viewer.newPage();
  await page.goto(await viewer.serve(viewer.write('stacks.txt', 'main;draw 3000\n')));
  await eventually(() => page.locator('.flame').textContent()).toContain('draw3000');
  expect(await page.locator('.timeline').isVisible()).toBe(false);
  expect(await page.locator('.flame').textContent()).not.toContain('µs');
});
