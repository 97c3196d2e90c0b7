// Lints action.yml and the job in docs/ci.md. actionlint reads only workflows, so the action's steps
// are also given to it as the steps of a reusable workflow with the same inputs.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';

const action = parse(readFileSync('action.yml', 'utf8'));
const inputs = Object.fromEntries(
  Object.keys(action.inputs).map((name) => [name, { type: 'string' }]),
);
const jobs = { action: { 'runs-on': 'ubuntu-latest', steps: action.runs.steps } };
const example = /```yaml\n(.*?)```/s.exec(readFileSync('docs/ci.md', 'utf8'))?.[1] ?? '';

const folder = mkdtempSync(join(tmpdir(), 'lap-lint-'));
try {
  const workflows = join(folder, '.github/workflows');
  mkdirSync(workflows, { recursive: true });
  mkdirSync(join(folder, '.git'));
  cpSync('action.yml', join(folder, 'gpulap/action.yml'));
  writeFileSync(
    join(workflows, 'steps.yml'),
    stringify({ on: { workflow_call: { inputs } }, jobs }),
  );
  writeFileSync(join(workflows, 'docs.yml'), example.replace(/\S+\/gpulap@\S+/, './gpulap'));
  execFileSync(resolve('.deps/actionlint/bin/actionlint'), { cwd: folder, stdio: 'inherit' });
} finally {
  rmSync(folder, { recursive: true });
}
