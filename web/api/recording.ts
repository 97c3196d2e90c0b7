// `gpulap/recording`: frames without the panel.
export { animate, watchFrames } from '../probe/animate.js';
export { createRecorder, instrument } from './instrument.js';
export { localProfile, serveProfile } from './profiles.js';
export { remoteProfile } from './remote_profile.js';
export type * from './types.js';
