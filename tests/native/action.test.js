// The steps of the GitHub action, on a repository whose "game" is a script around the SDK's player.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { newFolder, program, root, run } from './support.js';

const action = parse(readFileSync(join(root, 'action.yml'), 'utf8'));
const game = (sleepUs) =>
  `test -z "$GH_TOKEN" && exec '${program('sdk_player')}' every=${sleepUs}\n`;

/** Runs the action on a shallow clone, as actions/checkout makes it. */
async function runAction(baseGame, newGame, inputs = {}) {
  const folder = newFolder();
  const [origin, checkout, bin] = ['origin', 'checkout', 'bin'].map((name) => join(folder, name));
  const git = async (...words) =>
    (
      await run('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...words], {
        cwd: origin,
      })
    ).stdout.trim();
  for (const made of [origin, bin]) mkdirSync(made);
  await git('init');
  writeFileSync(join(origin, 'limits.json'), '{"frame_ms": {"p50": 0.5}}');
  for (const text of [baseGame, newGame]) {
    writeFileSync(join(origin, 'game.in'), text);
    await git('add', '.');
    await git('commit', '--allow-empty', '-m', 'change');
  }
  await git('clone', '--depth=1', `file://${origin}`, checkout);
  writeFileSync(
    join(bin, 'gh'),
    `#!/bin/sh\n{ echo "$GH_TOKEN $3"; cat "$5"; } > '${folder}/comment'`,
    { mode: 0o755 },
  );

  const values = {
    build: "cp game.in 'my game.sh'",
    command: "sh 'my game.sh'",
    frames: '40',
    base: await git('rev-parse', 'HEAD~'),
    ...inputs,
  };
  const env = {
    PATH: [
      bin,
      ...(inputs.package === undefined ? [join(root, 'build')] : []),
      process.env.PATH,
    ].join(':'),
    RUNNER_TEMP: folder,
    GITHUB_STEP_SUMMARY: join(folder, 'summary'),
    PULL_REQUEST: '7',
    GH_TOKEN: 'token',
  };
  for (const [variable, expression] of Object.entries(
    action.runs.steps.find((step) => step.env).env,
  )) {
    const name = /^\$\{\{ inputs\.(\S+) \}\}$/.exec(expression)?.[1];
    if (name) env[variable] = values[name] ?? action.inputs[name].default;
  }
  const result = await run(join(root, 'scripts/action.sh'), [], { cwd: checkout, env });
  const read = (name) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : null;
  return {
    ...result,
    comment: read('comment'),
    summary: read('summary'),
    page: read('gpulap/comparison.html'),
  };
}

test('a slower head fails the job, and the table is posted', async () => {
  const { status, stderr, comment, summary, page } = await runAction(game(1000), game(30000));
  expect(status, stderr).toBe(1);
  expect(summary).toMatch(/^### gpulap: regressed/);
  expect(comment).toBe(`token 7\n${summary}`);
  expect(page).toContain('Regressed');
});

test('limits are checked only if a file is given', async () => {
  expect((await runAction(game(30000), game(1000))).status).toBe(0);
  const { status, summary } = await runAction(game(30000), game(1000), { limits: 'limits.json' });
  expect(summary).toMatch(/#### Limits\n\n {4}FAIL/);
  expect(status).toBe(1);
});

test('a package is installed, and records a script', async () => {
  const packs = newFolder();
  const packed = await run('npm', ['pack', '--ignore-scripts', '--silent', root], { cwd: packs });
  const inputs = {
    package: join(packs, packed.stdout.trim()),
    build: 'cp game.in game.cjs',
    command: 'node game.cjs',
    frames: '',
    runs: '1',
    'compare-args': '--threshold 200',
  };
  const script = (ms) =>
    `(function work() { for (const end = Date.now() + ${ms}; Date.now() < end; ); })();`;
  const { status, stderr, summary } = await runAction(script(100), script(900), inputs);
  expect(status, stderr).toBeLessThan(2);
  expect(summary).toContain('work');
});

test.each([
  [{ package: '' }, 'There is no gpulap'],
  [{ build: 'exit 3' }, 'The base side did not build'],
  [{ command: 'true' }, 'could not be'],
  [{ 'compare-args': '--no-such-flag' }, 'could not be compared'],
  [{ limits: 'missing.json' }, 'missing.json does not exist'],
  [{ page: 'dist' }, "Give one of the inputs 'page' and 'command'"],
])('with %j it names the cause and posts nothing', async (inputs, message) => {
  expect(await runAction(game(1000), game(1000), inputs)).toMatchObject({
    status: 2,
    stdout: expect.stringContaining(message),
    comment: null,
  });
});
