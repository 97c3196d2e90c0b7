// Records a page, an SDK program and a WebGPU program side by side, and samples the resident memory
// of the command and of what it records. Usage: node bench/soak/run.mjs MINUTES
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { LOOPBACK_ONLY } from '../../tests/web/support/browser.js';
import { descendantsOf, readOfProcess } from '../../tests/web/support/processes.js';

const SAMPLE_COUNT = 200;
const seconds = Number(process.argv[2]) * 60;
const folder = mkdtempSync(join(tmpdir(), 'lap-soak-'));
const env = { ...process.env, VK_ADD_DRIVER_FILES: '.deps/webgpu/share/vulkan/icd.d' };
const page = ['bench/soak', '--headless', ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`)];

/** @param {number} id */
const residentMib = (id) =>
  Number(readOfProcess(id, 'status').match(/^VmRSS:\s*(\d+)/m)?.[1]) / 1024;

/** The medians of the second and the last tenth. @param {number[]} samples */
function earlyAndLate(samples) {
  const tenth = SAMPLE_COUNT / 10;
  return [samples.slice(tenth, 2 * tenth), samples.slice(-tenth)]
    .map((part) => part.sort((a, b) => a - b)[tenth / 2]?.toFixed(1))
    .join(' to ');
}

/** @param {string} name @param {string[]} words @param {string} mark of the recorded processes */
async function soak(name, words, mark) {
  const file = join(folder, `${name}.jsonl`);
  const command = spawn('build/gpulap', ['record', '--json', '-o', file, ...words], { env });
  const [result, messages] = [text(command.stdout), text(command.stderr)];
  const id = command.pid ?? 0;
  const commandMib = [];
  const programMib = [];
  for (let sample = 0; sample < SAMPLE_COUNT; sample++) {
    await setTimeout((seconds * 1000) / SAMPLE_COUNT);
    if (command.exitCode !== null) throw new Error(`${name} ended early: ${await messages}`);
    const recorded = descendantsOf(id).filter((each) => each.command.includes(mark));
    commandMib.push(residentMib(id));
    programMib.push(recorded.reduce((sum, each) => sum + residentMib(each.id), 0));
  }
  command.kill('SIGINT');
  const { frames } = JSON.parse(await result);
  console.log(
    `${name}: ${frames} frames, ${(statSync(file).size / 1e6).toFixed(0)} MB of capture;`,
    `command ${earlyAndLate(commandMib)} MiB, program ${earlyAndLate(programMib)} MiB`,
  );
}

await Promise.all([
  soak('page', page, '--type=renderer'),
  soak('sdk', ['--', 'build/programs/sdk_player', 'paced=-1'], 'sdk_player'),
  soak('webgpu', ['--', 'build/programs/webgpu_guest', 'steady'], 'webgpu_guest'),
]);
rmSync(folder, { recursive: true });
