// The processes under one that a test or a benchmark started.
import { readdirSync, readFileSync } from 'node:fs';

/** Empty once the process has gone. @param {number | string} id @param {string} name */
export function readOfProcess(id, name) {
  try {
    return readFileSync(`/proc/${id}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

/** From the eldest. @param {number} ancestorId */
export function descendantsOf(ancestorId) {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((id) => ({
      id: Number(id),
      parentId: Number(readOfProcess(id, 'status').match(/^PPid:\s*(\d+)/m)?.[1]),
    }));
  const family = [ancestorId];
  for (const member of family)
    family.push(...all.filter(({ parentId }) => parentId === member).map(({ id }) => id));
  return family.slice(1).map((id) => ({ id, command: readOfProcess(id, 'cmdline') }));
}
