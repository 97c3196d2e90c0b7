// The system's Chromium through Playwright, with software WebGPU and no way off loopback.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';
import { lavapipe, root } from '../../native/support.js';
import { LOOPBACK_ONLY, SOFTWARE_WEBGPU } from './browser_flags.js';

export { LOOPBACK_ONLY };

const FIREFOX = join(root, '.deps/firefox/bin/FirefoxApp/firefox');

/** With WebGPU on lavapipe. All but loopback goes to a proxy that is not there. */
export const launchFirefox = () =>
  firefox.launch({
    channel: 'moz-firefox',
    executablePath: FIREFOX,
    env: { ...process.env, ...lavapipe },
    firefoxUserPrefs: {
      'browser.chrome.site_icons': false,
      'dom.webgpu.enabled': true,
      'gfx.webgpu.ignore-blocklist': true,
      'network.dns.disabled': true,
      'network.proxy.type': 1,
      'network.proxy.socks': '127.0.0.1',
      'network.proxy.socks_port': 9,
      'network.proxy.socks_remote_dns': true,
      'network.proxy.failover_direct': false,
    },
  });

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
