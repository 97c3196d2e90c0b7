// The Makefile picks the folders. Files run two at a time, and then each of TIMED with the machine to
// itself: those hold GPU times to a tolerance, and a software GPU uses every core.
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// Without this Mesa makes a folder of its own, and crashes if another test has just made it.
process.env.XDG_RUNTIME_DIR ??= tmpdir();

const TIMED = [
  'tests/web/{accuracy,draw_shares,joined,measure,runtimes,webgl_engines}.test.js',
  'tests/native/record_{script,webgpu}.test.js',
  'tests/native/vulkan_programs.test.js',
  'tests/godot/*.test.js',
];
// These run again with the npm package's command in place of the native one.
const BOTH_BUILDS = [
  'tests/commands/*.test.js',
  'tests/promises/stored.test.js',
  'tests/web/{attach,failures,page_server,record,viewer_live,viewer_server}.test.js',
  'tests/native/record_script.test.js',
];
// Only a native command in a build folder finds the DuckDB that set-up fetched by itself.
const npmEnvironment = {
  GPULAP_BUILD: 'npm',
  PATH: `${process.env.PATH}:${resolve('.deps/duckdb/bin')}`,
};
const limits = { testTimeout: 120_000, hookTimeout: 180_000 };
const alone = { sequence: { groupOrder: 1 }, poolOptions: { forks: { singleFork: true } } };

export default defineConfig({
  test: {
    minWorkers: 1,
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...limits,
          name: 'shared',
          include: ['tests/{commands,web,native,promises,abuse,install,spark,windows}/*.test.js'],
          exclude: TIMED,
        },
      },
      { test: { ...limits, ...alone, name: 'alone', include: TIMED } },
      { test: { ...limits, name: 'npm', include: BOTH_BUILDS, env: npmEnvironment } },
    ],
  },
});
