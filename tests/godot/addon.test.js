// The add-on from its zip, in real Godot, on the example project.
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packages, version } from '../install/away.js';
import {
  framesOf,
  newFolder,
  record,
  reportOf,
  root,
  rowsOf,
  run,
  until,
  useDisplay,
  validated,
  watched,
} from '../native/support.js';

const godot = join(root, 'scripts/godot.sh');
const addonZip = join(packages, `gpulap-godot-${version}.zip`);
const display = useDisplay();

// Godot's analyser is GDScript's linter and type checker: with these, a script that is not fully typed fails to load.
const STRICT = [
  'untyped_declaration',
  'unsafe_property_access',
  'unsafe_method_access',
  'unsafe_cast',
  'unsafe_call_argument',
  'unused_variable',
  'unused_parameter',
  'unused_signal',
  'unused_private_class_variable',
  'shadowed_variable',
  'shadowed_variable_base_class',
  'shadowed_global_identifier',
  'unreachable_code',
  'narrowing_conversion',
  'integer_division',
  'incompatible_ternary',
  'int_as_enum_without_cast',
  'standalone_expression',
];

function newProject(settings = '') {
  const folder = newFolder();
  cpSync(join(root, 'examples/godot'), folder, { recursive: true });
  cpSync(
    join(root, 'build/godot/.godot/extension_list.cfg'),
    join(folder, '.godot/extension_list.cfg'),
  );
  execFileSync('cmake', ['-E', 'tar', 'xf', addonZip], { cwd: folder });
  cpSync(join(import.meta.dirname, 'project'), folder, { recursive: true });
  const strict = STRICT.map((name) => `gdscript/warnings/${name}=2\n`).join('');
  appendFileSync(
    join(folder, 'project.godot'),
    `\n[debug]\ngdscript/warnings/exclude_addons=false\ngdscript/warnings/directory_rules={}\n${strict}${settings}\n`,
  );
  const home = join(folder, '.home');
  const env = {
    DISPLAY: display.name,
    HOME: home,
    XDG_DATA_HOME: home,
    XDG_CONFIG_HOME: home,
    XDG_CACHE_HOME: home,
  };
  const command = (...flags) => [godot, '--path', folder, '--audio-driver', 'Dummy', ...flags];
  return {
    folder,
    env,
    command,
    captures: join(home, 'godot/app_userdata/gpulap example/performance'),
    start: (...flags) => watched(run(godot, command(...flags).slice(1), { env })),
  };
}

test('without its library the add-on says so once, and the game runs', async () => {
  const project = newProject();
  rmSync(join(project.folder, 'addons/gpulap/bin'), { recursive: true });
  const { status, stdout, stderr } = await project.start('--headless', '--quit-after', '30');
  expect(status, stderr).toBe(0);
  expect(stdout + stderr).not.toMatch(/SCRIPT ERROR|Parse Error|leaked/i);
  expect(stdout.match(/gpulap: its library is not loaded/g)).toHaveLength(1);
  expect(existsSync(project.captures)).toBe(false);
});

function expectNoScriptErrors(game) {
  expect(game.said()).not.toMatch(/SCRIPT ERROR|leaked|ERROR.*(gpulap|extension)/i);
}

test.each(['gl_compatibility', 'forward_plus'])('F3, a stutter and F3 in %s', async (renderer) => {
  const project = newProject('[autoload]\nWatcher="*res://watcher.gd"');
  const game = project.start('--rendering-method', renderer, '--position', '0,0');
  const waitFor = async (text, times = 1) => {
    const from = game.said().length;
    await until(
      () => game.said().slice(from).split(text).length > times || game.child.exitCode !== null,
    );
  };
  const press = (key, text, times) =>
    Promise.all([
      waitFor(text, times),
      run('xdotool', ['mousemove', '400', '300', 'key', key], { env: project.env }),
    ]);
  const cornerLuminance = async () => {
    await press('p', 'corner=');
    return Number([...game.said().matchAll(/corner=([\d.]+)/g)].at(-1)[1]);
  };
  await waitFor('recording=false', 4);
  const bare = await cornerLuminance();
  await press('F3', 'recording=true', 4);
  await press('space', 'recording=true', 3);
  await press('w', 'recording=true', 5);
  expect(await cornerLuminance()).toBeLessThan(bare / 2);
  if (process.env.SCREENSHOTS)
    cpSync(
      join(project.folder, 'screenshot.png'),
      join(process.env.SCREENSHOTS, `${renderer}.png`),
    );
  expect(existsSync(project.captures)).toBe(false);
  await press('F3', 'gpulap: saved');
  await waitFor('recording=false');
  expect(await cornerLuminance()).toBe(bare);
  expectNoScriptErrors(game);

  const file = game.said().match(/gpulap: saved (.*)/)[1];
  expect(file).toBe(join(project.captures, readdirSync(project.captures)[0]));
  const [header, segment] = rowsOf(file);
  expect(header).toMatchObject({
    renderer,
    display_driver: 'X11',
    budget_ms: 25,
    gpu: expect.stringContaining('llvmpipe'),
  });
  expect(segment).toMatchObject({ scene: 'res://main.tscn', fps_cap: 60, time_scale: 1 });
  const frames = framesOf(file);
  expect(frames.map((frame) => frame.engine_frame - frames[0].engine_frame)).toEqual([
    ...frames.keys(),
  ]);

  const report = await reportOf(file);
  const stutter = report.worst_frames.find((frame) => frame.markers.includes('level_rebuilt'));
  expect(stutter.grew[0].name).toBe('Rebuild level');
  expect(stutter.grew[0].ms).toBeGreaterThan(399);
  expect(report.markers).toMatchObject([{ name: 'level_rebuilt', over_budget: 1 }]);
  const viewports = Object.fromEntries(report.viewports.map((each) => [each.name, each]));
  expect(viewports).toMatchObject({
    '/root': { width: 640, height: 360 },
    '/root/Main/Map/MapView': { width: 96 },
    '/root/Main/Inventory': { width: 160 },
  });
  for (const { cpu, gpu } of report.viewports)
    expect(Math.min(cpu.mean_ms, gpu.mean_ms)).toBeGreaterThan(0);
});

test('scripts get scopes, markers and counters, and an exit saves', async () => {
  const project = newProject('[gpulap]\nbudget_ms=12.5');
  const game = project.start('--rendering-method', 'gl_compatibility', 'res://scripted.tscn');
  expect((await game).status).toBe(0);
  expectNoScriptErrors(game);
  const rows = rowsOf(join(project.captures, readdirSync(project.captures)[0]));
  expect(rows.map((row) => row.type[0]).join('')).toBe('rsfffffffffcsfffc');
  expect(rows[1]).toMatchObject({
    time_scale: 0.5,
    viewports: [{ name: 'root' }, { name: 'Still' }],
  });
  const frames = rows.filter((row) => row.type === 'frame');
  expect(frames[2]).toMatchObject({
    still_count: 1,
    budget_ms: 12.5,
    markers: expect.arrayContaining(['still_generated']),
  });
  expect(frames[2].cpu['wörker'].ms).toBeGreaterThan(4.9);
  expect(frames[3].cpu).toMatchObject({ awaits: { percent_frame: 100 } });
  expect(frames.slice(0, 5).map((frame) => frame.render_passes[1].draw_requested)).toEqual([
    false,
    false,
    true,
    false,
    false,
  ]);
  expect([frames.at(-1).cpu, frames.at(-1).render_passes.length]).toEqual([{}, 1]);
  expect(JSON.stringify(frames)).not.toContain('hidden');
});

test('with the setting for spikes, quiet frames become gaps', async () => {
  const project = newProject('[gpulap]\nspikes=true\nbudget_ms=60000.0');
  const game = project.start('--headless', 'res://scripted.tscn');
  expect((await game).status).toBe(0);
  expectNoScriptErrors(game);
  const report = await reportOf(join(project.captures, readdirSync(project.captures)[0]));
  expect(report.spikes).toMatchObject({ kept_frames: 0, omitted_frames: 12 });
});

test('headless under gpulap record, it gives CPU times and null GPU times', async () => {
  const project = newProject();
  const recording = record(project.command('--headless', '--quit-after', '30'), [], project.env);
  expect((await recording).status).toBe(0);
  expectNoScriptErrors(recording);
  expect(rowsOf(recording.file)[0].display_driver).toBe('headless');
  const report = await reportOf(recording.file);
  expect(report.cpu.parts).toMatchObject([{ name: 'Spin', calls: 1 }]);
  expect(report.segments).toMatchObject([{ scene: 'res://main.tscn', frames: { complete: 29 } }]);
  expect(report.viewports.map((viewport) => viewport.gpu.mean_ms)).toEqual([null, null]);
  expect(existsSync(project.captures)).toBe(false);
});

test.each([
  ['forward_plus', 'Render Opaque Pass'],
  ['mobile', 'RenderBuffer render_buffers/color'],
])(
  "under gpulap record, %s gives its passes in the add-on's frames",
  async (renderer, scenePass) => {
    const project = newProject();
    const command = project.command(
      '--rendering-method',
      renderer,
      '--verbose',
      '--quit-after',
      '20',
    );
    const recording = record(command, [], {
      ...project.env,
      ...validated(),
      VK_LOADER_DEBUG: 'layer',
    });
    const result = await recording;
    expect(result.status, result.stderr).toBe(0);
    expect(result.stderr).toContain('Insert instance layer "VK_LAYER_KHRONOS_validation"');
    expect(result.stdout + result.stderr).not.toMatch(/Validation (Error|Warning)/);
    const frames = framesOf(recording.file).filter((frame) => frame.cpu.Spin && !frame.partial);
    expect(frames.length).toBeGreaterThanOrEqual(18);
    for (const { source, gpu, render_passes: observations } of frames)
      expect([source, gpu.status, observations.length]).toEqual(['present', 'complete', 2]);
    const report = await reportOf(recording.file);
    expect(report.gpu.parts.map((part) => part.name)).toContain(scenePass);
    expect(report.viewports).toHaveLength(2);
  },
);

test('a folder that cannot be made is an error in Godot, and the game goes on', async () => {
  const project = newProject('[gpulap]\nfolder="res://main.gd/logs"');
  const { status, stderr } = await project.start('--headless', 'res://scripted.tscn');
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/gpulap: cannot write .*main.gd\/logs: Not a directory/),
  ]);
});

test('enabling the plugin in the editor adds the autoload', async () => {
  const project = newProject();
  const settings = join(project.folder, 'project.godot');
  for (const name of readdirSync(project.folder))
    if (/\.(gd|tscn)$/.test(name)) rmSync(join(project.folder, name));
  writeFileSync(
    settings,
    readFileSync(settings, 'utf8')
      .replace(/^(Gpulap=|run\/main_scene).*/gm, '')
      .replace('addons/gpulap/plugin.cfg', 'addons/enabler/plugin.cfg'),
  );
  cpSync(join(import.meta.dirname, 'enabler'), join(project.folder, 'addons/enabler'), {
    recursive: true,
  });
  const editor = project.start('--headless', '--editor');
  await editor;
  expect(editor.said()).not.toContain('SCRIPT ERROR');
  expect(readFileSync(settings, 'utf8')).toMatch(/^Gpulap="\*(res|uid):/m);
});

test('the analyser does refuse an untyped script inside the add-on', async () => {
  const project = newProject();
  appendFileSync(join(project.folder, 'addons/gpulap/settings.gd'), '\nvar untyped = 1\n');
  expect((await project.start('--headless', '--quit-after', '1')).stderr).toContain(
    'has no static type',
  );
});
