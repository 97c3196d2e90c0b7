// Tells the command of frame callbacks whose names look minified, so that it can look them up in
// the page's source maps.
import type { Connection } from './connection.js';

const LONGEST_SHORT_NAME = 3;
const CODE_CHARACTERS = 400;

const { toString } = Function.prototype;

export function tellOfShortNames(connection: Connection): (name: string, callback: object) => void {
  const told = new Set<string>();
  return (name, callback) => {
    if (!name || name.length > LONGEST_SHORT_NAME || told.has(name) || typeof location !== 'object')
      return;
    told.add(name);
    const loaded = performance.getEntriesByType('resource').map((entry) => entry.name);
    connection.tell('callback', {
      name,
      code: toString.call(callback).slice(0, CODE_CHARACTERS),
      scripts: [...loaded, location.href].filter((url) => /\.m?js(\?|$)/.test(url)),
    });
  };
}
