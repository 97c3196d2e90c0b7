// Lists what other people's programs may depend on, a line each.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { binary, gpulap, newFolder, program, root, rowsOf } from '../native/support.js';
import { BROWSER_OPTIONS } from '../web/support/gpulap.js';

const outputOf = (file, args, options) =>
  execFileSync(file, args, { cwd: root, encoding: 'utf8', maxBuffer: 1 << 28, ...options });
const textOf = (path) => readFileSync(join(root, path), 'utf8');
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

function linesOfDeclaration(node, owner) {
  const { kind, name, type, inner = [] } = node;
  const members = inner.filter((each) => /^(Field|EnumConstant)Decl$/.test(each.kind));
  if (kind === 'FunctionDecl' && /^lap_/.test(name)) return [`function ${name}: ${type.qualType}`];
  if (kind === 'TypedefDecl' && /^lap_/.test(name)) return [`type ${name}`];
  if (kind === 'RecordDecl' && /^lap_/.test(owner))
    return members.map(
      (field, place) => `field ${owner}.${field.name} at ${place}: ${field.type.qualType}`,
    );
  if (kind !== 'EnumDecl') return [];
  const valueOf = (each) =>
    each && (each.kind === 'ConstantExpr' ? each.value : valueOf(each.inner?.[0]));
  let value = -1;
  return members
    .map((each) => `constant ${each.name} = ${(value = Number(valueOf(each) ?? value + 1))}`)
    .filter((line) => line.includes(' LAP_'));
}

export function listC() {
  const headers = readdirSync(join(root, 'include/gpulap'));
  const input = headers.map((name) => `#include <gpulap/${name}>\n`).join('');
  const clang = (...flags) => outputOf('clang', ['-Iinclude', ...flags, '-xc', '-'], { input });
  const { inner } = JSON.parse(clang('-fsyntax-only', '-Xclang', '-ast-dump=json'));
  const exportsOf = (library) =>
    found(outputOf('nm', ['-D', '--defined-only', `build/${library}`]), / (\S+)$/gm).map(
      (name) => `symbol ${library} ${name}`,
    );
  return [
    ...inner.flatMap((node, at) => linesOfDeclaration(node, node.name ?? inner[at + 1]?.name)),
    ...found(clang('-E', '-dM'), /^#define (LAP_\w+)/gm).map((name) => `macro ${name}`),
    ...['libgpulap.so', 'libgpulap_trace.so'].flatMap(exportsOf),
  ];
}

export function listNpm() {
  const entries = Object.entries(JSON.parse(textOf('package.json')).exports);
  const typed = entries.filter(([, { types }]) => types);
  const files = typed.map(([, { types }]) => join(root, types));
  const project = ts.createProgram(files, {
    types: [],
    lib: ['lib.es5.d.ts'],
    module: ts.ModuleKind.NodeNext,
  });
  const checker = project.getTypeChecker();
  function linesOf(symbol, path) {
    const real = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    const isNamespace = real.flags & ts.SymbolFlags.Module;
    const members = isNamespace
      ? checker.getExportsOfModule(real)
      : [...(real.members?.values() ?? [])];
    const isPrivate = (each) =>
      ts.getCombinedModifierFlags(each.declarations[0]) & ts.ModifierFlags.Private;
    const named = members.filter((each) => !each.name.startsWith('__') && !isPrivate(each));
    return [path, ...named.flatMap((each) => linesOf(each, `${path} ${each.name}`))];
  }
  return [
    ...entries.map(([path]) => path),
    ...typed.flatMap(([path], at) =>
      linesOf(checker.getSymbolAtLocation(project.getSourceFile(files[at])), path),
    ),
  ];
}

export function listFlags() {
  return found(outputOf(binary, ['--help']), /^ {2}(\w+)/gm).flatMap((command) => {
    const options = [
      ...outputOf(binary, [command, '--help']).matchAll(
        /^ {2}(?:(-\w), )?(--[\w-]+) ?([a-z]+\|\S+)?/gm,
      ),
    ];
    const forms = options.flatMap(([, letter, name, choices]) => [
      ...(letter ? [letter, name] : [name]),
      ...(choices?.split('|').map((choice) => `${name} ${choice}`) ?? []),
    ]);
    return [command, ...forms.map((form) => `${command} ${form}`)];
  });
}

export function listGodot() {
  const addon = (name) => textOf(`probes/godot/addon/${name}`);
  return [
    ...found(addon('gpulap.gd'), /^((?:func|signal|var) [a-z].*?)(?::$| = |$)/gm),
    ...found(addon('settings.gd'), /^\t"(\w+)":/gm).map((name) => `setting ${name}`),
  ];
}

function keysOf(value, path) {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, `${path}[]`));
  return Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    `${path}.${key}`,
    ...(key === 'semantics' ? [] : keysOf(inner, `${path}.${key}`)),
  ]);
}

export async function listJsonKeys() {
  const folder = newFolder();
  const results = [
    ...['page', 'native', 'game', 'node', 'spikes', 'godot'].map((name) => `report ${name}.jsonl`),
    'stats page.jsonl --histogram',
    'buckets page.jsonl',
    'compare spikes.jsonl game.jsonl',
    'compare page.jsonl page.jsonl',
    'check page.jsonl --limits limits.json',
    `convert page.jsonl -o ${folder}/a.json`,
    `view node.jsonl -o ${folder}/a.html`,
    `record -o ${folder}/sdk.jsonl --timeline -- ${program('sdk_player')} viewport=1 frames=3`,
    `record -o ${folder}/spikes.jsonl --spikes -- ${program('sdk_player')} paced=30 stall=30`,
  ].map((line) => line.split(' '));
  results.push(
    [
      'record',
      join(root, 'bench/soak'),
      '-o',
      `${folder}/page.jsonl`,
      '--frames',
      '30',
      ...BROWSER_OPTIONS,
    ],
    ['doctor', ...BROWSER_OPTIONS],
  );
  const keys = [];
  for (const [command, ...words] of results) {
    const { stdout } = await gpulap([command, '--json', ...words], {
      cwd: join(root, 'tests/stored/1'),
    });
    keys.push(...keysOf(JSON.parse(stdout), command));
  }
  const rows = ['sdk', 'spikes', 'page'].flatMap((name) => rowsOf(`${folder}/${name}.jsonl`));
  // Whether a short run has these rows depends on its timing. The names in `cpu` are the program's.
  const sure = rows.filter(({ type }) => !/^(clock|notice|frame_capture|samples)/.test(type));
  const rowKeys = sure.flatMap((row) => keysOf(row, `row:${row.type}`));
  return [...keys, ...rowKeys.map((key) => key.replace(/(?<=^row:frame\.cpu\.)\w+/, 'NAME'))];
}
