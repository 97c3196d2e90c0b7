// Rewrites a compilation database so that a file built for several targets is listed once.
// Usage: node scripts/one-command-per-file.mjs COMPILE_COMMANDS.json
import { readFile, writeFile } from 'node:fs/promises';
import process from 'node:process';

const [path = 'compile_commands.json'] = process.argv.slice(2);
/** @type {{ file: string }[]} */
const commands = JSON.parse(await readFile(path, 'utf8'));
const byFile = new Map(commands.map((command) => [command.file, command]));
await writeFile(path, JSON.stringify([...byFile.values()]));
