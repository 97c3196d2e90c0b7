// `make install` and the packages, used with neither the checkout nor Node in reach.
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { lavapipe, root } from '../native/support.js';
import { BROWSER_OPTIONS } from '../web/support/gpulap.js';
import { packages, succeed, useElsewhere, version } from './away.js';

const place = useElsewhere();
const away = (program, args, options) => succeed(place.runAway(program, args, options));
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) => !it.isDirectory());

async function recordWith(prefix, args, options) {
  const gpulap = join(prefix, 'bin/gpulap');
  await away(gpulap, ['record', '-o', 'run.jsonl', '--force', ...args], options);
  return JSON.parse(await away(gpulap, ['report', 'run.jsonl', '--json']));
}

async function expectGameRecorded(prefix, game) {
  const report = await recordWith(prefix, ['--', game]);
  expect(report.cpu.parts.map((part) => part.name)).toContain('physics');
}

async function buildConsumer(name, ...definitions) {
  cpSync(join(root, 'tests/install/consumer'), place.path(name), { recursive: true });
  await away('cmake', ['-G', 'Ninja', '-S', name, '-B', `${name}/build`, ...definitions]);
  return away('cmake', ['--build', `${name}/build`]);
}

test('the checkout and Node are really out of reach', async () => {
  expect((await place.runAway('cat', [join(root, 'Makefile')])).status).toBe(1);
  expect((await place.runAway('sh', ['-c', 'node --version'])).status).not.toBe(0);
});

describe('make install, moved afterwards', () => {
  const prefix = () => place.path('moved prefix');
  const examples = () => join(prefix(), 'share/doc/gpulap/examples');
  const make = (goal, to) => succeed(place.run('make', ['-C', root, goal, `PREFIX=${to}`]));
  beforeAll(async () => {
    await make('install', place.path('prefix'));
    renameSync(place.path('prefix'), prefix());
  });

  test('it records a page, and makes its report file', async () => {
    const page = join(examples(), 'demo');
    const report = await recordWith(prefix(), [page, '--frames', '20', ...BROWSER_OPTIONS]);
    expect(report.gpu.parts.map((part) => part.name)).toContain('stars');
    await away(join(prefix(), 'bin/gpulap'), ['view', 'run.jsonl', '-o', 'report.html']);
    expect(readFileSync(place.path('report.html'), 'utf8')).toMatch(/^<!doctype html>/i);
  });

  test('it records a native WebGPU program, and analyses on its own wgpu-native', async () => {
    const [wgpu, libraries] = [join(root, '.deps/webgpu'), join(prefix(), 'lib/gpulap')];
    const sources = ['particles.c', 'helpers.c'].map((name) => join(examples(), 'webgpu', name));
    cpSync(join(root, '.deps/pygfx/include/webgpu.h'), place.path('webgpu.h'));
    await away('cc', [
      ...[...sources, '-o', 'particles', '-I.', `-I${wgpu}/include`, `-I${prefix()}/include`],
      ...[join(prefix(), 'lib/libgpulap.a'), `-L${libraries}`, `-Wl,-rpath,${libraries}`],
      '-lwgpu_native',
    ]);
    const env = lavapipe;
    const report = await recordWith(prefix(), ['--', './particles'], { env });
    expect(report.gpu.timed_frames).toBeGreaterThan(0);
    const layered = await recordWith(prefix(), ['--probe', 'vulkan', '--', './particles'], { env });
    expect(layered.gpu_memory.resources[0].kind).toBe('heap');
    const stats = ['stats', 'run.jsonl', '--backend', 'gpu', '--json'];
    expect(JSON.parse(await away(join(prefix(), 'bin/gpulap'), stats, { env })).backend).toBe(
      'gpu',
    );
  });

  test('find_package gives the SDK, the trace library and the command', async () => {
    const definitions = [`-DCMAKE_PREFIX_PATH=${prefix()}`, `-DEXAMPLES=${examples()}`];
    expect(await buildConsumer('found', ...definitions)).toContain(`gpulap ${version}`);
    await expectGameRecorded(prefix(), 'found/build/game');
    await expectGameRecorded(prefix(), 'found/build/game_shared');
    writeFileSync(place.path('trace.json'), '[{"ph":"X","name":"decode","ts":0,"dur":5000}]');
    expect(await away('found/build/slowest_names', ['trace.json'])).toContain('decode');
  });

  test('FetchContent gives the SDK, and needs only a C compiler', async () => {
    const clone = place.cloneProject();
    await buildConsumer('fetched', `-DGPULAP_URL=file://${clone}`, `-DEXAMPLES=${examples()}`);
    rmSync(clone, { recursive: true });
    await expectGameRecorded(prefix(), 'fetched/build/game');
  });

  test('pkg-config gives both libraries', async () => {
    const script = `
      eval cc '"$1/sdk/game.c"' -o game $(pkg-config --cflags --libs gpulap)
      eval cc '"$1/trace/slowest_names.c"' -o names $(pkg-config --cflags --libs gpulap-trace)
      pkg-config --modversion gpulap`;
    const env = { PKG_CONFIG_PATH: join(prefix(), 'lib/pkgconfig') };
    expect(await away('sh', ['-ec', script, 'sh', examples()], { env })).toBe(`${version}\n`);
  });

  test('man shows the page without a warning', async () => {
    const env = { MANPATH: join(prefix(), 'share/man') };
    const { stdout, stderr } = await place.runAway('man', ['--warnings', 'gpulap'], { env });
    expect(stderr).toBe('');
    expect(stdout).toMatch(/gpulap buckets FILE[^]*--count N/);
  });

  // Each prints what the shell offers for the line in $2, with the completions under $1.
  const COMPLETING = {
    bash: `source "$1/share/bash-completion/completions/gpulap"
      read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _gpulap; echo "\${COMPREPLY[@]}"`,
    fish: `source "$argv[2]/share/fish/vendor_completions.d/gpulap.fish"; complete -C "$argv[3]"`,
    zsh: `zmodload zsh/zpty; zpty shell zsh -f
      zpty -w shell "fpath+=('$1/share/zsh/vendor-completions'); autoload compinit; compinit -uD"
      zpty -w shell $'gpulap() { print "<$*"">" }'
      zpty -w shell "$2"$'\\t'; zpty -r shell seen '*<[a-z]*>*'; print -r -- \${seen##*<}`,
  };
  test.each(Object.keys(COMPLETING))(
    '%s completes commands, options and choices',
    async (shell) => {
      const offered = (line) => away(shell, ['-c', COMPLETING[shell], shell, prefix(), line]);
      expect(await offered('gpulap buc')).toMatch(/^buckets/);
      expect(await offered('gpulap stats --back')).toMatch(/--backend/);
      expect(await offered('gpulap stats --by cat')).toMatch(/category/);
    },
  );

  test('make uninstall removes every file', async () => {
    await make('install', place.path('brief'));
    expect(filesIn(place.path('brief')).length).toBeGreaterThan(20);
    await make('uninstall', place.path('brief'));
    expect(filesIn(place.path('brief'))).toEqual([]);
  });
});

describe('make package', () => {
  const named = (pattern) =>
    join(
      packages,
      readdirSync(packages).find((name) => name.includes(version) && pattern.test(name)),
    );

  async function expectDemoRuns(prefix) {
    const demo = ['demo', '--frames', '10', '--json', '--force', '-o', 'demo.jsonl'];
    const report = JSON.parse(
      await away(join(prefix, 'bin/gpulap'), [...demo, ...BROWSER_OPTIONS]),
    );
    expect(report.frames.complete).toBeGreaterThanOrEqual(10);
  }

  test('the Debian package names its libraries, and runs', async () => {
    const depends = await succeed(place.run('dpkg-deb', ['--field', named(/\.deb$/), 'Depends']));
    expect(depends).toMatch(/libcivetweb1.*libisal2.*libminizip1.*libzstd1/);
    await succeed(place.run('dpkg-deb', ['--extract', named(/\.deb$/), 'deb']));
    await expectDemoRuns(place.path('deb/usr'));
  });

  test('the tarball needs only the C library, and runs', async () => {
    await succeed(place.run('tar', ['xf', named(/\.tar\.gz$/)]));
    const prefix = place.path(`gpulap-${version}-linux-${machine()}`);
    const lines = (await away('ldd', [join(prefix, 'bin/gpulap')])).split('\n');
    const fromSystem = lines.filter((line) => line.includes('=>') && !line.includes(prefix));
    expect(fromSystem.map((line) => line.trim().split('.')[0]).sort()).toEqual(['libc', 'libm']);
    await expectDemoRuns(prefix);
  });
});
