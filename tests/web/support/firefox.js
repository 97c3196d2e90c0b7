// conda-forge's Firefox through Playwright.
import { join } from 'node:path';
import { firefox } from 'playwright-core';
import { lavapipe, root } from '../../native/support.js';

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
