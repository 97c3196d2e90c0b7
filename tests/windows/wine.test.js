// The npm package's command on Windows' own node.exe, and the SDK's Windows libraries, under Wine.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  cpSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { useFiles } from '../commands/support.js';
import {
  framesOf,
  gpulap,
  npmBinary,
  reportOf,
  root,
  rowsOfType,
  run,
  until,
} from '../support/gpulap.js';
import { LOOPBACK_ONLY, SOFTWARE_WEBGPU } from '../web/support/browser_flags.js';

const files = useFiles();
const node = join(root, '.deps/windows-node/node.exe');
const folder = files.path('Mes données 日本');
const env = {
  ...process.env,
  WINEPREFIX: files.path('wine'),
  WINEDEBUG: '-all',
  LC_ALL: 'C.UTF-8',
  DISPLAY: '',
  WINEPATH: join(root, '.deps/windows-node'),
};
const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;
let runCount = 0;

/** Under Wine, Node's standard output must be a file. */
function start(args, more = {}) {
  const paths = ['out', 'err'].map((name) => files.path(`${name}-${++runCount}`));
  const fds = paths.map((path) => openSync(path, 'w'));
  const child = spawn('wine', [node, windowsPath(npmBinary), ...args], {
    cwd: folder,
    env: { ...env, ...more },
    stdio: ['ignore', ...fds],
  });
  fds.forEach(closeSync);
  const said = () => ({
    stdout: readFileSync(paths[0], 'utf8'),
    stderr: readFileSync(paths[1], 'utf8'),
  });
  return Object.assign(
    once(child, 'close').then(([status]) => ({ status, ...said() })),
    { child, said },
  );
}

beforeAll(() => {
  cpSync(join(root, 'tests/stored/1'), join(folder, 'mon été'), { recursive: true });
  mkdirSync(env.WINEPREFIX);
  execFileSync('wineserver', ['--persistent'], { env, stdio: 'ignore' });
  execFileSync('wine', ['winecfg', '-v', 'win10'], {
    env: { ...env, WINEDLLOVERRIDES: 'mscoree,mshtml=' },
    stdio: 'ignore',
  });
});
// It ends only the processes of this prefix.
afterAll(() => run('sh', ['-c', 'wineserver --kill; wineserver --wait'], { env }));

test('the file commands print what they do on Linux, with spaces and accents in paths', async () => {
  writeFileSync(
    join(folder, 'mon été/page.gz'),
    gzipSync(readFileSync(join(folder, 'mon été/page.jsonl'))),
  );
  for (const [command, ...names] of [
    ['report', 'native.jsonl'],
    ['report', 'node.jsonl'],
    ['check', 'game.jsonl'],
    ['stats', 'page.gz'],
    ['buckets', 'godot.jsonl'],
  ]) {
    const expected = await gpulap([command, '--json', ...names.map((name) => `mon été/${name}`)], {
      cwd: folder,
    });
    const actual = await start([command, '--json', ...names.map((name) => `mon été\\${name}`)]);
    expect(
      { ...actual, stdout: actual.stdout.replaceAll('mon été\\\\', 'mon été/') },
      command,
    ).toEqual(expected);
  }
  const converted = join(folder, 'mon été/à moi.lap');
  for (let count = 0; count < 2; count++)
    expect(
      (await start(['convert', 'mon été\\native.jsonl', '-o', windowsPath(converted)])).status,
    ).toBe(0);
  expect((await reportOf(converted)).frames).toEqual(
    (await reportOf(join(folder, 'mon été/native.jsonl'))).frames,
  );
  expect((await start(['compare', 'mon été\\native.jsonl', 'mon été\\à moi.lap'])).status).toBe(0);
  expect(readdirSync(join(folder, 'mon été')).filter((name) => name.endsWith('.part'))).toEqual([]);
  expect(await start(['report', 'mon été\\perdu.jsonl'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('perdu.jsonl: No such file'),
  });
});

test('view serves a file', async () => {
  const running = start(['view', '--no-open', 'mon été\\page.jsonl']);
  onTestFinished(() => running.child.kill('SIGKILL'));
  const address = await until(() => /http\S+\n/.exec(running.said().stdout)?.[0]);
  const ask = async (name) =>
    (
      await fetch(address.trim().replace('/?', '/ask?'), {
        method: 'POST',
        body: `{"ask":"${name}"}`,
      })
    ).text();
  await until(async () => (await ask('status')).includes('"ready"'));
  expect(await ask('outline')).toContain('"name":"page.jsonl"');
});

test('a Node script is recorded, and keeps its output and its status', async () => {
  writeFileSync(
    join(folder, 'mon script.js'),
    "(function spin() { for (const end = Date.now() + 300; Date.now() < end; ); })(); console.log('voilà'); process.exitCode = 3;",
  );
  const { status, stdout, stderr } = await start([
    'record',
    '-o',
    'mon été\\script.jsonl',
    '--',
    windowsPath(node),
    'mon script.js',
  ]);
  expect([status, stdout], stderr).toEqual([3, 'voilà\n']);
  expect(stderr).not.toContain('Debugger');
  const capture = join(folder, 'mon été/script.jsonl');
  expect(rowsOfType(capture, 'side_file')).toMatchObject([{ name: 'script.cpuprofile' }]);
  expect(rowsOfType(capture, 'run')[0].os).toMatch(/^Windows/);
  expect((await gpulap(['report', capture])).stdout).toContain('spin');
});

test('--attach records a Chromium on loopback', async () => {
  const profile = files.path('profile');
  const page = files.path('page.html');
  writeFileSync(
    page,
    `<script type="module">${readFileSync(join(root, 'tests/install/plain-page/main.js'))}</script>`,
  );
  const flags = [
    '--headless=new',
    '--no-sandbox',
    '--remote-debugging-port=0',
    `--user-data-dir=${profile}`,
  ];
  const browser = spawn('chromium', [...flags, ...LOOPBACK_ONLY, ...SOFTWARE_WEBGPU, page], {
    stdio: 'ignore',
    detached: true,
  });
  onTestFinished(async () => {
    process.kill(-browser.pid, 'SIGKILL');
    await once(browser, 'exit');
  });
  const portFile = join(profile, 'DevToolsActivePort');
  const port = await until(
    () => existsSync(portFile) && /^\d+(?=\n)/.exec(readFileSync(portFile, 'utf8'))?.[0],
  );
  await until(async () =>
    (await (await fetch(`http://127.0.0.1:${port}/json/list`)).text()).includes('page.html'),
  );
  const { status, stderr } = await start([
    'record',
    '--attach',
    port,
    '--reload',
    '--frames',
    '20',
    '-o',
    'onglet é.jsonl',
  ]);
  expect(status, stderr).toBe(0);
  expect(framesOf(join(folder, 'onglet é.jsonl')).length).toBeGreaterThanOrEqual(20);
  expect((await reportOf(join(folder, 'onglet é.jsonl'))).gpu.parts[0].name).toBe('paint the sky');
});

// The stand-in for the browser is a copy of node.exe, which refuses a browser's flags and says so.
test("a browser is looked for in Windows' folders, and its profile is removed", async () => {
  expect((await start(['doctor'])).stdout).toContain('winget install');
  const drive = join(env.WINEPREFIX, 'drive_c');
  cpSync(node, join(drive, 'Program Files (x86)/Microsoft/Edge/Application/msedge.exe'));
  expect((await start(['doctor'])).stdout).toMatch(
    /msedge\.exe ended before it answered\. It said: .*bad option/,
  );
  expect(execFileSync('find', [drive, '-name', 'gpulap-*'], { encoding: 'utf8' })).toBe('');
});

test.each(['sdk_scenes', 'sdk_shared_scenes'])("the SDK's tests pass with %s.exe", async (name) => {
  for (const tests of ['sdk_test', 'sdk_threads_test']) {
    const scenes = { ...env, LAP_WINDOWS_SCENES: join(root, `build/windows/${name}.exe`) };
    const { status, stdout, stderr } = await run(join(root, 'build-asan/tests', tests), [], {
      env: scenes,
    });
    expect(status, stdout + stderr).toBe(0);
  }
});

test("the Godot library needs only Windows' own DLLs, and has the add-on's entry", () => {
  const library = join(root, 'build/windows/godot/addons/gpulap/bin/gpulap_godot.dll');
  const listing = execFileSync('x86_64-w64-mingw32-objdump', ['-p', library], { encoding: 'utf8' });
  expect(
    [...listing.matchAll(/DLL Name: (\S+)/g)].map(([, name]) => name.toLowerCase()).sort(),
  ).toEqual(['advapi32.dll', 'kernel32.dll', 'msvcrt.dll']);
  expect(listing).toContain('gpulap_godot_start');
});
