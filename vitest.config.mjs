// The Makefile picks the folders. Files run two at a time, and then each of TIMED with the machine to
// itself: those hold GPU times to a tolerance, and a software GPU uses every core.
import { tmpdir } from 'node:os';
import { defineConfig } from 'vitest/config';

// Without this Mesa makes a folder of its own, and crashes if another test has just made it.
process.env.XDG_RUNTIME_DIR ??= tmpdir();

const TIMED = [
  'tests/web/{accuracy,joined,measure,runtimes}.test.js',
  'tests/native/record_{script,webgpu}.test.js',
  'tests/godot/*.test.js',
];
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
          include: ['tests/{commands,web,native,promises,abuse,install,spark}/*.test.js'],
          exclude: TIMED,
        },
      },
      { test: { ...limits, ...alone, name: 'alone', include: TIMED } },
    ],
  },
});
