// Runs things as on a stranger's machine: the checkout is not there, and neither is Node.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { root, run } from '../native/support.js';

export const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
export const packages = join(root, 'build/packages');

// The software GPU stays, as a machine's own driver would.
const HIDING = `
  checkout=$1 node=$2 kept=$3; shift 3
  mount --bind "$checkout/.deps/webgpu" "$kept"
  mount -t tmpfs none "$checkout"
  mkdir -p "$checkout/.deps/webgpu"
  mount --bind "$kept" "$checkout/.deps/webgpu"
  mount --bind /dev/null "$node"
  exec "$@"`;

const HIDING_BUILD_TOOLS = `
mount -t tmpfs none "$1"; shift
for tool in gpulap cc gcc clang cmake; do
  if path=$(command -v $tool); then mount --bind /dev/null "$(realpath "$path")"; fi
done
exec "$@"`;

const unshare = ['--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];

/** Resolves to the standard output. */
export async function succeed(running) {
  const { status, stdout, stderr } = await running;
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

/** A scratch folder for one test file, and ways to run things in it. */
export function useElsewhere() {
  const place = {
    path: (...names) => join(place.folder, ...names),
    run: (program, args, options) => run(program, args, { cwd: place.folder, ...options }),

    /** In a mount namespace of its own, so nothing else on the machine is affected. */
    runAway(program, args, options) {
      const hidden = [root, realpathSync(process.execPath), mkdtempSync(place.path('kept-'))];
      const shell = ['sh', '-ec', HIDING, 'sh', ...hidden];
      return place.run('unshare', [...unshare, ...shell, program, ...args], options);
    },

    runWithOnlyNode: (program, args, options) =>
      place.run(
        'unshare',
        [...unshare, 'sh', '-ec', HIDING_BUILD_TOOLS, 'sh', root, program, ...args],
        options,
      ),

    /** Commits the checkout's files to a new repository, and returns its path. */
    cloneProject() {
      const clone = mkdtempSync(place.path('clone-'));
      const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
      git(clone, 'init', '-q', '-b', 'main');
      const listing = ['ls-files', '-z', '--others', '--exclude-standard'];
      for (const name of git(root, `--git-dir=${clone}/.git`, ...listing).split('\0')) {
        if (name && statSync(join(root, name)).isFile())
          cpSync(join(root, name), join(clone, name));
      }
      git(clone, 'add', '.');
      git(clone, '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-qm', 'All');
      return clone;
    },
  };
  beforeAll(() => void (place.folder = mkdtempSync(join(tmpdir(), 'lap-test-'))));
  afterAll(() => rmSync(place.folder, { recursive: true }));
  return place;
}
