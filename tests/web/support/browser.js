// The system's Chromium through Playwright, with software WebGPU and no way off loopback.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { LOOPBACK_ONLY, SOFTWARE_WEBGPU } from './browser_flags.js';

export { LOOPBACK_ONLY };

/** With no WebGPU, so that a software GPU does not draw the page. @param {string[]} moreArguments */
export function launchPlainBrowser(moreArguments = ['--disable-gpu']) {
  const executablePath = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
    .flatMap((name) =>
      (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
    )
    .find(existsSync);
  return chromium.launch({
    executablePath,
    env: { ...process.env, LC_ALL: 'C.UTF-8' }, // or it cannot open a file whose name is not ASCII
    args: [...LOOPBACK_ONLY, ...moreArguments],
  });
}

/** @param {string[]} moreArguments */
export const launchBrowser = (moreArguments = []) =>
  launchPlainBrowser([...SOFTWARE_WEBGPU, ...moreArguments]);
