// The manual's links lead somewhere, and its commands run.
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { perfetto, pprof } from '../commands/format_samples.js';
import { binary, hasCondaPackages, newFolder, program, root, run } from '../native/support.js';
import { withDuckDb } from '../commands/support.js';
import { BROWSER_OPTIONS } from '../web/support/gpulap.js';

const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(join(root, page), 'utf8');
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

test('each link leads to a file, and to a heading in it', () => {
  const broken = pages.flatMap((page) =>
    found(textOf(page), /\]\(([^):]+)\)/g)
      .filter((link) => {
        const [path, anchor] = link.split('#');
        const target = path ? join(dirname(page), path) : page;
        if (!existsSync(join(root, target))) return true;
        return (
          anchor &&
          !found(textOf(target), /^#+ (.*)/gm)
            .map(anchorOf)
            .includes(anchor)
        );
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

// The reader's own files, under the names that the manual gives them.
const STAND_INS = {
  'page.jsonl': ['run', 'before', 'after', 'a1', 'a2', 'b1', 'b2'].map((name) => `${name}.jsonl`),
  'page.trace.json.gz': ['page.trace.json.gz', 'trace.json.gz'],
  'game.jsonl': ['game-log.jsonl'],
  'spikes.jsonl': ['night.jsonl'],
  'node.cpuprofile': ['before.cpuprofile', 'after.cpuprofile'],
  'native.lap': ['huge.lap'],
  'limits.json': ['budget.json'],
};

// A recording is short and may replace its file, and a viewer is stopped once it has its address.
const COMMAND = `#!/bin/bash
words=("\${@/#http:\\/\\/localhost:5173/dist}")
case " $* " in
" record"*" -- "*) exec "$REAL" record --force "\${words[@]:1}" ;;
" record"*) exec "$REAL" record --force --frames 3 ${BROWSER_OPTIONS.map((word) => `'${word}'`).join(' ')} "\${words[@]:1}" ;;
" view"*" -o "*) exec "$REAL" "$@" ;;
" view"*) coproc "$REAL" "$@"; read -r address <&"\${COPROC[0]}"; kill "$COPROC_PID"; [[ $address == http* ]] || exit 2 ;;
*) exec "$REAL" "$@" ;;
esac`;

function newReadersFolder() {
  const folder = newFolder();
  const at = (name) => join(folder, name);
  for (const [name, copies] of Object.entries(STAND_INS))
    for (const copy of copies) cpSync(join(root, 'tests/stored/1', name), at(copy));
  const events = JSON.parse(gunzipSync(readFileSync(at('trace.json.gz')))).traceEvents;
  const main = events.find(({ name }) => name === 'FireAnimationFrame');
  const late = { ...main, cat: 'gpu', ts: main.ts + 60e6 };
  for (const name of ['trace.json', 'huge.json.gz'])
    writeFileSync(at(name), JSON.stringify([...events, late]));
  writeFileSync(at('chrome.pftrace'), perfetto);
  writeFileSync(at('cpu.pprof'), pprof);
  cpSync(join(root, 'tests/cases/32_presentmon.csv'), at('presentmon.csv'));
  for (const name of ['build', 'runs']) mkdirSync(at(name));
  cpSync(join(root, 'bench/soak/index.html'), at('dist/index.html'));
  cpSync(at('dist/index.html'), at('examples/bloom.html'));
  writeFileSync(at('app.js'), '');
  appendFileSync(
    at('dist/index.html'),
    '<button id="play" style="position: fixed; top: 0">Play</button>',
  );
  writeFileSync(at('game'), `#!/bin/sh\nexec '${program('sdk_player')}' frames=5`);
  writeFileSync(at('build/gpulap'), COMMAND);
  for (const name of ['game', 'build/gpulap']) chmodSync(at(name), 0o755);
  for (const name of ['python', 'godot']) symlinkSync(at('game'), at(`build/${name}`));
  return folder;
}

// Other tests have a peer to attach to, a live run, marks and the SDK's own log.
const HAS_OWN_TEST = /--attach|--live|-mark |performance\//;
const NEEDS_CONDA = /--backend gpu|parquet/;
const commands = pages
  .flatMap((page) => found(textOf(page), /^```sh\n([^]*?)^```/gm))
  .flatMap((block) => found(block, /^(?:build\/|npx )?(gpulap .*?)\s*(?: #.*)?$/gm))
  .filter((line) => !HAS_OWN_TEST.test(line) && (hasCondaPackages || !NEEDS_CONDA.test(line)));

test.each([...new Set(commands)])('%s', async (line) => {
  const cwd = newReadersFolder();
  const env = { REAL: binary, PATH: `${cwd}/build:${withDuckDb.PATH}` };
  const { status, stderr } = await run('bash', ['-c', line], { cwd, env });
  expect(line.includes(' check ') ? [0, 1] : [0], stderr).toContain(status);
});

test("the capture format's script lists the frames over budget", async () => {
  const [script] = found(textOf('docs/capture-format.md'), /^```python\n([^]*?)^```/gm);
  const { stdout, stderr } = await run('python3', ['-c', script], { cwd: newReadersFolder() });
  expect(stdout.trim().split('\n'), stderr).toHaveLength(9);
});
