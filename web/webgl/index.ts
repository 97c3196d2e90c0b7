// `gpulap/webgl`: all of `gpulap`, with a probe that also records WebGL.
import { hostMakers } from '../probe/hosts.js';
import { createWebGlHost } from './host.js';

hostMakers.push(createWebGlHost);

export * from '../api/index.js';
