// Scratch folders, recordings of commands, and a virtual display.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { gpulap, root } from '../support/gpulap.js';

export * from '../support/gpulap.js';

export const program = (name) => join(root, 'build/programs', name);
export const player = program('sdk_player');

const drivers = join(root, '.deps/webgpu/share/vulkan/icd.d');
/** The environment for a software GPU with exact timestamps. */
export const lavapipe = existsSync(drivers)
  ? { VK_DRIVER_FILES: join(drivers, readdirSync(drivers)[0]) }
  : {};

/** Set-up leaves lavapipe, wgpu-native and Deno out where it finds no conda. CI must not. */
export const hasCondaPackages = existsSync(drivers) || Boolean(process.env.CI);

/** The environment that puts Vulkan layers after gpulap's. Each is a name and a library. */
export function withLayers(layers) {
  const folder = newFolder();
  for (const [name, path] of Object.entries(layers)) {
    const layer = {
      name,
      type: 'GLOBAL',
      library_path: path,
      api_version: '1.4.0',
      implementation_version: '1',
      description: name,
    };
    writeFileSync(
      join(folder, `${name}.json`),
      JSON.stringify({ file_format_version: '1.2.0', layer }),
    );
  }
  return { VK_ADD_LAYER_PATH: folder, VK_INSTANCE_LAYERS: Object.keys(layers).join(':') };
}

/** Khronos's validation, with its checks of synchronisation. It prints to standard output. */
export const validated = () => ({
  ...withLayers({
    VK_LAYER_KHRONOS_validation: join(root, '.deps/vulkan/lib/libVkLayer_khronos_validation.so'),
  }),
  VK_LAYER_VALIDATE_SYNC: '1',
});

/** The kinds of complaint that the validation layer has printed. */
export const complaintsIn = ({ stdout, stderr }) =>
  [...new Set((stdout + stderr).match(/(?<=Validation (Error|Warning): \[ )\S+/g))].sort();

/** Removed when the test ends. */
export function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'lap-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Adds `said()` to a run: what it has printed so far. It is ended with the test. */
export function watched(running) {
  let said = '';
  for (const stream of ['stdout', 'stderr'])
    running.child[stream].on('data', (piece) => (said += piece));
  onTestFinished(() => void running.child.kill('SIGTERM'));
  return Object.assign(running, { said: () => said });
}

/** Starts `gpulap record FLAGS -- COMMAND` in a new folder. The promise has `file` and `folder`. */
export function record(command, flags = [], env = {}) {
  const folder = newFolder();
  const file = join(folder, 'run.jsonl');
  const running = gpulap(['record', '-o', file, ...flags, '--', ...command], { cwd: folder, env });
  return Object.assign(watched(running), { file, folder });
}

/** An X server for one test file; `name` is the value for DISPLAY. */
export function useDisplay() {
  const display = {};
  let server;
  beforeAll(async () => {
    server = spawn(
      'Xvfb',
      ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', '640x360x24'],
      { stdio: ['ignore', 'pipe', 'ignore'] },
    );
    display.name = `:${String(await once(server.stdout, 'data')).trim()}`;
  });
  afterAll(() => void server.kill());
  return display;
}
