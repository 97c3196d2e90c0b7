// A small process that waits for its input to end, as it does when gpulap ends in any way. It then
// ends a process with its descendants, and removes a folder.
import { spawnSync } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import { removeTree } from './files.js';

const [MOST_CHECKS, CHECK_MS] = [100, 10];
const [pid = '', folder] = process.argv.slice(2);

/** False once no process of the group is left. */
function killGroup(): boolean {
  try {
    return process.kill(-Number(pid), 'SIGKILL');
  } catch {
    return false;
  }
}

async function clearUp(): Promise<void> {
  if (process.platform === 'win32')
    spawnSync('taskkill', ['/pid', pid, '/t', '/f'], { windowsHide: true });
  else for (let count = 0; count < MOST_CHECKS && killGroup(); count++) await pause(CHECK_MS);
  if (folder) removeTree(folder);
}

process.stdin.resume().on('close', () => void clearUp());
