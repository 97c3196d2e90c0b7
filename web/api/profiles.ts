// Profiles: how a panel reaches a recorder, on its own runtime or on another.
import { createRecorder, instrument } from './instrument.js';
import { captureTexts } from './live_recording.js';
import { measureText } from './measure_text.js';
import { messageOf, open } from './remote_profile.js';
import type {
  Instrumentation,
  InstrumentOptions,
  Profile,
  ProfileAnswer,
  ProfileRequest,
  Recorder,
  TextChannel,
} from './types.js';

export async function answer(recorder: Recorder, request: ProfileRequest): Promise<ProfileAnswer> {
  switch (request.ask) {
    case 'view':
      return { view: recorder.view(request.since, request.spans) };
    case 'summary':
      return { text: recorder.summary() };
    case 'save':
      return { text: await recorder.saveCapture() };
    case 'trace':
      return { text: JSON.stringify(recorder.trace()) };
    case 'capture': {
      const capture = await recorder.capture();
      return { capture, text: captureTexts.get(capture) };
    }
    case 'measure': {
      const measurement = await recorder.measure();
      return { measurement, text: measureText(measurement) };
    }
    case 'detail':
      recorder.detail = request.detail;
  }
  return {};
}

let shared: { instrumentation: Instrumentation; recorder: Recorder; users: number } | undefined;

/**
 * The profile of scenes on this runtime. Its first `start` patches WebGPU, and the patches stay.
 * It records while any panel has started it.
 */
export function localProfile(options?: InstrumentOptions): Profile {
  return {
    async ask(request) {
      shared ??= { instrumentation: instrument(options), recorder: createRecorder(), users: 0 };
      if (request.ask === 'start' && shared.users++ === 0)
        shared.instrumentation.start(shared.recorder);
      if (request.ask === 'stop' && shared.users > 0 && --shared.users === 0)
        shared.instrumentation.stop();
      return answer(shared.recorder, request);
    },
  };
}

/** Call on the scene's runtime, to answer a `remoteProfile`. Returns a function that ends it. */
export function serveProfile(channel: TextChannel, options?: InstrumentOptions): () => void {
  const profile = localProfile(options);
  return channel.listen((message) => {
    const { gpulap, request } = open(message) ?? {};
    if (!request) return;
    void profile
      .ask(request)
      .then(
        (answer) => ({ answer }),
        (error: unknown) => ({ error: messageOf(error) }),
      )
      .then((outcome) => {
        channel.send(JSON.stringify({ gpulap, ...outcome }));
      });
  });
}
