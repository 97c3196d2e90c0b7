// `gpulap/vite`: a plugin that shows the panel under Vite's development server. A build has none of it.
import type { Plugin } from 'vite';

const ENTRY = '/@gpulap/panel';

export default function gpulap(): Plugin {
  let base = '/';
  return {
    name: 'gpulap',
    apply: 'serve',
    // Found only later, the package would make Vite load the page again.
    config: () => ({ optimizeDeps: { include: ['gpulap/webgl'] } }),
    configResolved(config) {
      base = config.base;
    },
    resolveId: (id) => (id === ENTRY ? id : undefined),
    load: (id) =>
      id === ENTRY
        ? "import { gpuDebug } from 'gpulap/webgl';\ngpuDebug.install().start();\n"
        : undefined,
    // Modules run in order, so the probe is there before the program asks for a device.
    transformIndexHtml: () => [
      {
        tag: 'script',
        attrs: { type: 'module', src: base + ENTRY.slice(1) },
        injectTo: 'head-prepend',
      },
    ],
  };
}
