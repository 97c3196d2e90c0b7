// `gpulap record` on real Node and Deno.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isNpmBuild } from '../support/gpulap.js';
import { expectOneTimeline, expectPlantedWorkIsNamed } from '../web/support/planted.js';
import {
  binary,
  framesOf,
  gpulap,
  hasCondaPackages,
  lavapipe,
  newFolder,
  program,
  record,
  reportOf,
  root,
  rowsOf,
  run,
  until,
} from './support.js';

const script = (name) => join(root, 'tests/native/programs', name);
const RUNTIMES = {
  node: ['node'],
  ...(hasCondaPackages && {
    deno: [join(root, '.deps/deno/bin/deno'), 'run', '--no-config', '--allow-read', '--allow-env'],
  }),
};
const withGpu = test.runIf(hasCondaPackages);

const namesIn = (folder, name) =>
  JSON.parse(readFileSync(join(folder, name), 'utf8')).nodes.map(
    ({ callFrame }) => callFrame.functionName,
  );

describe.each(Object.entries(RUNTIMES))('%s', (name, runtime) => {
  withGpu('a slow function and a slow pass are each named for their frame', async () => {
    const recording = record(
      [...runtime, script('planted.mjs'), '40', 'exit'],
      ['--detail', 'pass'],
      lavapipe,
    );
    const { status, stdout } = await recording;
    expect(status).toBe(3);
    expect(stdout).toBe('timestamps shown: false\n');
    const report = await expectPlantedWorkIsNamed(recording.file);
    expect(report.warnings.some(({ code }) => code === 'coarse_clock')).toBe(name === 'node');
    await expectOneTimeline(recording.file);
    expect(new Set(framesOf(recording.file).map((frame) => frame.budget_ms))).toEqual(
      new Set([25]),
    );
  });

  test.each([
    ['return', 0],
    ['exit', 3],
    ['throw', 1],
  ])('the output, status and profile survive: %s', async (ending, expected) => {
    const command = [...runtime, script('endings.mjs'), ending];
    const bare = await run(command[0], command.slice(1), { env: { NO_COLOR: '1' } });
    const recording = record(command, [], { NO_COLOR: '1' });
    const { status, stdout, stderr } = await recording;
    expect({ status, stdout, stderr: stderr.replace(/Recorded .*\n$/, '') }).toEqual({
      ...bare,
      status: expected,
    });
    expect(namesIn(recording.folder, 'run.cpuprofile')).toContain('spin');
    expect((await reportOf(recording.file)).functions.map((each) => each.name)).toContain('spin');
  });

  test('Ctrl-C saves the profile of a script that never yields, and then ends it', async () => {
    const recording = record([...runtime, script('endings.mjs'), 'hang']);
    await until(() => recording.said().includes('spun'));
    recording.child.kill('SIGINT');
    expect((await recording).status).toBe(130);
    expect(namesIn(recording.folder, 'run.cpuprofile')).toContain('spin');
    expect(rowsOf(recording.file).at(-1)).toMatchObject({ reason: 'interrupted', signal: 2 });
  });

  withGpu('--attach records a running script, and leaves it running and unpatched', async () => {
    const child = spawn(
      runtime[0],
      [...runtime.slice(1), '--inspect=127.0.0.1:0', script('endless.mjs')],
      { env: { ...process.env, ...lavapipe } },
    );
    onTestFinished(() => void child.kill('SIGKILL'));
    let said = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (piece) => (said += piece));
    await until(() => said.includes('patched: false'));
    const file = join(newFolder(), 'run.jsonl');
    const address = said.match(/127.0.0.1:\d+/)[0];
    const { status, stderr } = await gpulap([
      'record',
      '--attach',
      address,
      '-o',
      file,
      '--frames',
      '10',
    ]);
    expect(status, stderr).toBe(0);
    expect(stderr).toContain('before gpulap came');
    expect((await reportOf(file)).gpu.parts[0].name).toContain('steady');
    await until(() => /patched: true[^]*patched: false/.test(said));

    const cut = gpulap(['record', '--attach', address, '-o', `${file}2`]);
    await until(() => framesOf(`${file}2`).length);
    child.kill('SIGKILL');
    await once(child, 'exit');
    expect(await cut).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/closed the connection. The \d+ frames/),
    });
  });
});

// conda-forge's build, like Debian's, has no start-up snapshot, and so waits for the debugger earlier.
const NODES = [
  ['the default', 'node'],
  ...(hasCondaPackages ? [["conda-forge's", join(root, '.deps/node/bin/node')]] : []),
];
test.each(NODES)('each worker of %s Node has a profile, and forks run free', async (_, node) => {
  const recording = record([node, script('workers.mjs')], ['--interval', '200us'], {
    NODE_OPTIONS: '--no-warnings',
  });
  expect(await recording).toMatchObject({ status: 0, stdout: 'fork has --no-warnings\n' });
  for (const worker of [1, 2, 3])
    expect(namesIn(recording.folder, `run.worker-${worker}.cpuprofile`)).toContain('workerSpin');
  expect(rowsOf(recording.file).filter(({ type }) => type === 'side_file')).toHaveLength(4);
});

withGpu('limits end a script, and an earlier profile is never replaced unasked', async () => {
  const recording = record(['node', script('endless.mjs')], ['--frames', '5'], lavapipe);
  expect((await recording).status).toBe(0);
  expect((await reportOf(recording.file)).frames.complete).toBe(5);
  const timed = record(['node', script('endings.mjs'), 'hang'], ['--seconds', '0.3']);
  expect((await timed).status).toBe(0);
  expect(rowsOf(timed.file).at(-1).reason).toBe('seconds');

  const folder = newFolder();
  writeFileSync(join(folder, 'a.cpuprofile'), 'mine');
  const refused = await gpulap(['record', '-o', 'a.jsonl', '--', 'node', '-e', '0'], {
    cwd: folder,
  });
  expect(refused).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('a.cpuprofile already exists'),
  });
});

test.skipIf(isNpmBuild)(
  'a native program that a script starts keeps the first capture',
  async () => {
    const recording = record([
      'node',
      '-e',
      `child_process.execFileSync(${JSON.stringify(program('sdk_player'))}, ['frames=5'])`,
    ]);
    expect((await recording).status).toBe(0);
    expect(framesOf(recording.file).length).toBeGreaterThan(0);
  },
);

test('on a terminal the script still has one, and Ctrl-C there reaches it once', async () => {
  const folder = newFolder();
  const code = `import os, pty, sys
pid, fd = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
said = b''
while b'ready' not in said: said += os.read(fd, 999)
os.write(fd, b'\\x03')
while b'Recorded' not in said: said += os.read(fd, 999)
print(said.decode(), os.waitpid(pid, 0)[1])`;
  const app =
    "let n = 0; process.on('SIGINT', () => setTimeout(() => process.exit(), 200, console.log('signals', ++n))); console.error('ready', process.stdout.isTTY, process.stderr.isTTY); setInterval(() => {}, 99)";
  const { stdout } = await run(
    'python3',
    ['-c', code, binary, 'record', '-o', 'a.jsonl', '--', 'node', '-e', app],
    { cwd: folder, env: { NO_COLOR: '1' } },
  );
  // Node cannot make the terminal through which standard error is relayed.
  expect(stdout).toContain(`ready true ${isNpmBuild ? undefined : true}\r\n`);
  expect(stdout).toMatch(/^ready .*\r\n\^Csignals 1\r\n.*Recorded/);
  expect(readdirSync(folder)).toContain('a.cpuprofile');
});
