// `gpulap`. Importing it does nothing.
export * as gpuDebug from './gpu_debug.js';
export * as recording from './recording.js';
export * from './recording.js';
