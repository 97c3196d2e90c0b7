// The asking side of a profile that runs elsewhere.
import type { Profile, ProfileAnswer, ProfileRequest, TextChannel } from './types.js';

interface Envelope {
  gpulap: number;
  request?: ProfileRequest;
  answer?: ProfileAnswer;
  error?: string;
}

/** The channel may carry other messages too. */
export function open(message: unknown): Envelope | undefined {
  return typeof message === 'string' && message.startsWith('{"gpulap":')
    ? (JSON.parse(message) as Envelope)
    : undefined;
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

let lastId = 0;

/** The profile of a runtime that calls `serveProfile` on the other end of the channel. */
export function remoteProfile(channel: TextChannel): Profile {
  return {
    ask: (request) =>
      new Promise((resolve, reject) => {
        const id = ++lastId;
        const stopListening = channel.listen((message) => {
          const reply = open(message);
          if (reply?.gpulap !== id || reply.request) return;
          stopListening();
          if (reply.answer) resolve(reply.answer);
          else reject(new Error(reply.error));
        });
        channel.send(JSON.stringify({ gpulap: id, request }));
      }),
  };
}
