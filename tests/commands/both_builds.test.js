// The npm package's command beside the native one.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gpulap, isNpmBuild, nativeBinary, root, run, until } from '../support/gpulap.js';
import { capture, complaintOf, PASSES, useFiles } from './support.js';

const files = useFiles();
const pathsIn = (folder, pattern) =>
  readdirSync(join(root, folder))
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

async function expectSame(args) {
  const [packaged, native] = await Promise.all([
    gpulap(args, { cwd: root }),
    run(nativeBinary, args, { cwd: root }),
  ]);
  expect(packaged, args.join(' ')).toEqual(native);
}

describe.runIf(isNpmBuild)('the two builds', () => {
  test.each(pathsIn('tests/stored/1', /^(page|native|game|godot|node)\.jsonl$/))(
    'print the same for %s',
    async (file) => {
      for (const args of [
        ['report'],
        ['report', '--json'],
        ['check', '--json'],
        ['buckets', '--csv'],
        ['compare', file, '--markdown'],
      ])
        await expectSame([...args, file]);
    },
  );

  test('add up the same, and write the same bytes', async () => {
    for (const file of pathsIn('tests/cases', /^(1[5-9]|20)/))
      await expectSame(['stats', file, '--json']);
    for (const ending of ['lap', 'json', 'folded']) {
      const [packaged, native] = ['npm', 'native'].map((name) => files.path(`${name}.${ending}`));
      await gpulap(['convert', 'tests/stored/1/native.jsonl', '-o', packaged], { cwd: root });
      execFileSync(nativeBinary, ['convert', 'tests/stored/1/native.jsonl', '-o', native], {
        cwd: root,
        stdio: 'ignore',
      });
      expect(readFileSync(packaged).equals(readFileSync(native)), ending).toBe(true);
    }
  });
});

describe.runIf(isNpmBuild)("the package's command", () => {
  test('says what needs the native build', async () => {
    const file = files.write(capture(PASSES));
    for (const args of [
      ['record', '-o', files.path('a.jsonl'), '--', 'true'],
      ['stats', file, '--backend', 'gpu'],
    ])
      expect(await complaintOf(...args)).toMatch(
        /needs gpulap's native build for Linux, which `make install`/,
      );
  });

  test('leaves no draft at Ctrl-C', async () => {
    const folder = files.path('drafts');
    mkdirSync(folder);
    const slow = files.write('#!/bin/sh\nsleep 2\n');
    execFileSync('chmod', ['+x', slow]);
    const running = gpulap([
      'convert',
      files.write(capture(PASSES)),
      '-o',
      join(folder, 'a.parquet'),
      '--duckdb',
      slow,
    ]);
    await until(() => readdirSync(folder).length);
    running.child.kill('SIGINT');
    expect((await running).status).toBe(null);
    expect(readdirSync(folder)).toEqual([]);
  });

  // Node is told that it runs on macOS, and the browser is a script that keeps its arguments.
  test("looks in macOS's folders, and gives that system's flags", async () => {
    const home = files.path('home');
    const folder = join(home, 'Applications/Microsoft Edge.app/Contents/MacOS');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'Microsoft Edge'), `#!/bin/sh\necho "$@" >> '${home}/flags'\n`, {
      mode: 0o755,
    });
    const preload = files.write(
      "Object.defineProperty(process, 'platform', { value: 'darwin' });",
      'darwin.cjs',
    );
    const { stdout } = await gpulap(['doctor'], {
      env: { HOME: home, NODE_OPTIONS: `--require ${preload}` },
    });
    expect(stdout).toContain('brew install');
    const [first] = readFileSync(join(home, 'flags'), 'utf8').split('\n');
    expect(first).toMatch(/--use-mock-keychain.*--enable-gpu/);
    expect(first).not.toMatch(/vulkan|ozone/i);
  });
});
