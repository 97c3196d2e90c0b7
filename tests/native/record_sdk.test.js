import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  binary,
  framesOf,
  gpulap,
  newFolder,
  player,
  record,
  reportOf,
  root,
  rowsOf,
  rowsOfType,
  run,
  until,
} from './support.js';

test('it records with no call to open, into the one file, with the status of the program', async () => {
  const recording = record(
    [
      player,
      'budget=10',
      'frames=3',
      'toggle',
      'paced=60',
      'viewport=7',
      'frames=2',
      'say=5',
      'exit=3',
    ],
    ['--timeline'],
  );
  const { status, stdout, stderr } = await recording;
  expect([status, stdout]).toEqual([3, '5\n']);
  expect(stderr).toContain(`Recorded 66 frames`);
  expect(readdirSync(recording.folder)).toEqual(['run.jsonl']);
  const rows = rowsOf(recording.file);
  expect(rows[0]).toMatchObject({ type: 'run', schema_version: 1, budget_ms: 10 });
  expect(rows.at(-1)).toMatchObject({
    type: 'capture_end',
    frames: 66,
    reason: 'exited',
    exit_status: 3,
  });
  expect(rowsOfType(recording.file, 'segment').at(-1).viewports).toMatchObject([
    { viewport_id: 7 },
  ]);
  const frames = framesOf(recording.file);
  expect(frames.flatMap((frame, index) => (frame.partial ? [index] : []))).toEqual([0, 65]);
  expect(frames[10].cpu.step.ms).toBeGreaterThan(1.9);
  expect(Math.abs(frames[10].spans[0].start_ns / 1000 - frames[10].start_usec)).toBeLessThan(
    frames[10].frame_ms * 1000,
  );
  expect((await reportOf(recording.file)).frames.complete).toBe(64);
});

test("--budget outranks the program's, and --json describes the result", async () => {
  const recording = record([player, 'budget=10', 'frames=1'], ['--budget', '7', '--json']);
  expect(JSON.parse((await recording).stdout)).toMatchObject({
    file: recording.file,
    frames: 2,
    exit_status: 0,
    other_processes: [],
  });
  expect(framesOf(recording.file)[0].budget_ms).toBe(7);
});

test('a program that outruns the ring loses no frame', async () => {
  const recording = record([player, 'frames=200000']);
  expect((await recording).status).toBe(0);
  const report = await reportOf(recording.file);
  expect([report.frames.total, report.cpu.parts[0].calls, report.warnings]).toEqual([
    200001,
    1,
    [],
  ]);
});

test.each([11, 9])('after signal %i the file has every frame that had ended', async (signal) => {
  const recording = record([player, 'frames=500', `raise=${signal}`]);
  expect((await recording).status).toBe(128 + signal);
  expect(rowsOf(recording.file).at(-1)).toMatchObject({ frames: 500, reason: 'crashed', signal });
  expect((await reportOf(recording.file)).warnings[0].code).toBe('crashed');
});

test('frames arrive while it runs, SIGUSR1 switches segments, and other signals pass', async () => {
  const recording = record([player, 'catch=12', 'paced=-1'], ['--paused']);
  await until(() => recording.said().includes('kill -USR1'));
  await until(() =>
    readFileSync(`/proc/${recording.child.pid}/task/${recording.child.pid}/children`, 'utf8'),
  );
  expect(existsSync(recording.file)).toBe(false);
  for (const segment of [1, 2]) {
    const frames = () => framesOf(recording.file).filter((frame) => frame.segment === segment);
    recording.child.kill('SIGUSR1');
    await until(() => frames().length > 3);
    recording.child.kill('SIGUSR1');
    await until(() => frames().at(-1).partial);
  }
  recording.child.kill('SIGUSR2');
  expect((await recording).status).toBe(12);
  expect(rowsOf(recording.file).at(-1).segments).toBe(2);
});

test('a limit ends the program, also behind a wrapper, and is no failure', async () => {
  const byFrames = record(['sh', '-c', `${player} paced=-1; true`], ['--frames', '20']);
  const bySeconds = record([player, 'paced=-1'], ['--seconds', '0.2']);
  expect([(await byFrames).status, (await bySeconds).status]).toEqual([0, 0]);
  expect((await reportOf(byFrames.file)).frames.complete).toBe(20);
  expect(rowsOf(bySeconds.file).at(-1).reason).toBe('seconds');
});

test('each further process gets a capture of its own', async () => {
  const recording = record(
    ['sh', '-c', `${player} paced=20 fork=7; ${player} frames=4 raise=9; true`],
    ['--json'],
  );
  const { frames, other_processes: others } = JSON.parse((await recording).stdout);
  expect([frames, ...others.map((other) => other.frames)]).toEqual([21, 7, 4]);
  expect(others.map((other) => rowsOf(other.file).at(-1).reason)).toEqual(['exited', 'crashed']);
  expect(others[0].file).toBe(join(recording.folder, `run.${rowsOf(others[0].file)[0].pid}.jsonl`));
});

test('a program with no frames runs as it would, and is told so', async () => {
  const recording = record(['sh', '-c', 'cat; echo "$GPULAP_CHANNEL" >&2; exit 4']);
  recording.child.stdin.end('through\n');
  const { status, stdout, stderr } = await recording;
  expect([status, stdout, existsSync(recording.file)]).toEqual([4, 'through\n', false]);
  expect(stderr).toContain('no file was written');
  expect(existsSync(stderr.split('\n')[0])).toBe(false);
});

test('if the command is killed, the program runs on and stops recording', async () => {
  const recording = record([
    'sh',
    '-c',
    `echo "$GPULAP_CHANNEL"; exec ${player} paced=20 until_left say=77`,
  ]);
  await until(() => existsSync(recording.file));
  recording.child.kill('SIGKILL');
  const [channel, last] = (await recording).stdout.split('\n');
  await until(() => !existsSync(channel));
  expect(last).toBe('77');
});

test('a full disk is reported, and the program is left to finish', async () => {
  const { status, stdout, stderr } = await gpulap([
    'record',
    '-o',
    '/dev/full',
    '--',
    player,
    'paced=50',
    'say=1',
  ]);
  expect([status, stdout]).toEqual([2, '1\n']);
  expect(stderr).toContain('No space left on device');
});

test('wrong use is refused before anything runs', async () => {
  expect(await record(['no-such-program'])).toMatchObject({
    status: 127,
    stderr: expect.stringContaining('cannot run no-such-program'),
  });
  expect((await record([player], ['--headless'])).stderr).toContain('are for pages');
  expect((await record([player], ['page.html'])).stderr).toContain('not both');
  expect((await run(binary, ['record', 'python', 'x.py'])).stderr).toContain('record -- COMMAND');
});

test('the header builds strictly as C and C++, and to nothing with LAP_DISABLE', async () => {
  const folder = newFolder();
  const source = `#include <gpulap/sdk.h>
    int main(void) { int hits = 2; LAP_CONFIGURE(.budget_ms = 10); LAP_SEGMENT_OPEN(); LAP_SCOPE("a"); LAP_SCOPE("b");
      LAP_SCOPE_BEGIN(c, "c"); LAP_SCOPE_END(c); LAP_MARKER("m"); LAP_COUNTER_ADD("n", hits); LAP_STILL();
      LAP_CALL(lap_run_set_text("gpu", "none")); LAP_FRAME_MARK(); return 0; }\n`;
  writeFileSync(join(folder, 'use.c'), source);
  const build = async (compiler, ...flags) => {
    const strict = ['-Wall', '-Wextra', '-Wpedantic', '-Wshadow', '-Werror', `-I${root}/include`];
    const { status, stderr } = await run(compiler, [...strict, ...flags], { cwd: folder });
    expect(status, stderr).toBe(0);
    return (await run('./a.out', [], { cwd: folder })).stderr;
  };
  const library = join(root, 'build/libgpulap.a');
  expect(await build('gcc', '-std=c99', 'use.c', library)).toContain('saved 2 frames');
  expect(
    await build(
      'g++',
      '-std=c++20',
      'use.c',
      `-L${root}/build`,
      `-Wl,-rpath,${root}/build`,
      '-lgpulap',
    ),
  ).toContain('saved 2 frames');
  expect(await build('clang', '-DLAP_DISABLE', 'use.c')).toBe('');
  expect((await run('nm', ['a.out'], { cwd: folder })).stdout).not.toContain('lap_');
});

test('the library needs only libc, and exports only what its header declares', async () => {
  const library = join(root, 'build/libgpulap.so');
  const needed = (await run('readelf', ['-d', library])).stdout.match(
    /(?<=Shared library: \[)[^\]]+/g,
  );
  expect(needed.filter((name) => !name.startsWith('ld-linux'))).toEqual(['libc.so.6']);
  const header = readFileSync(join(root, 'include/gpulap/sdk.h'), 'utf8');
  const declared = header.match(/(?<=^LAP_API [^(;]*)lap_\w+(?=[(;])/gm);
  const exported = (await run('nm', ['-D', '--defined-only', '-j', library])).stdout
    .trim()
    .split('\n');
  expect(exported.sort()).toEqual(declared.sort());
});

test("the manual's script finds the example's stutters", async () => {
  const folder = newFolder();
  const { stderr } = await run(join(root, 'build/sdk_example'), [], { cwd: folder });
  const file = stderr.match(/saved \d+ frames to (.*)/)[1];
  const script = readFileSync(join(root, 'docs/sdk.md'), 'utf8').match(/```python\n([^`]*)/)[1];
  const { stdout } = await run('python3', ['-c', script, file]);
  for (const frame of [50, 100, 150])
    expect(stdout).toMatch(new RegExp(`^${frame} .*chunk_loaded`, 'm'));
});
