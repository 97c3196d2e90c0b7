// The system's Chromium through Playwright, with software WebGPU and no way off loopback.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const LOOPBACK_ONLY = [
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

const SOFTWARE_WEBGPU = [
  '--enable-unsafe-webgpu',
  '--enable-webgpu-developer-features',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
  '--disable-quic',
];

/** With no WebGPU, so that a software GPU does not draw the page. @param {string[]} moreArguments */
export function launchPlainBrowser(moreArguments = ['--disable-gpu']) {
  const executablePath = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
    .flatMap((name) =>
      (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
    )
    .find(existsSync);
  return chromium.launch({
    executablePath,
    args: [...LOOPBACK_ONLY, ...moreArguments],
  });
}

/** @param {string[]} moreArguments */
export const launchBrowser = (moreArguments = []) =>
  launchPlainBrowser([...SOFTWARE_WEBGPU, ...moreArguments]);
