// The way to the C code: the command's server, WebAssembly in a report file, or a worker.
import type { Ask, Reply } from './replies.js';
import { state, trace } from './state.js';

export type Transport = (request: string) => Promise<ArrayBuffer>;

interface Engine {
  memory: WebAssembly.Memory;
  allocate(sizeBytes: number): number;
  open(image: number, imageBytes: number, notes: number, notesBytes: number): number;
  input(sizeBytes: number): number;
  answer(requestBytes: number): void;
  outputAddress(): number;
  outputSize(): number;
}

const MOST_CACHED = 200;

export const isReportFile = (): boolean => document.getElementById('engine') !== null;

/** The server cannot be reached. */
export class Gone extends Error {}

async function overHttp(request: string): Promise<ArrayBuffer> {
  try {
    const response = await fetch(`ask${location.search}`, { method: 'POST', body: request });
    if (response.ok) return await response.arrayBuffer();
  } catch {
    // It is the same to the user as a refusal: this page's server is no longer there.
  }
  throw new Gone('gpulap has stopped. Run gpulap view again to go on.');
}

export function takeData(id: string): Uint8Array<ArrayBuffer> {
  const element = document.getElementById(id);
  if (!element) throw new Error('This report is cut short.');
  const text = atob(element.textContent);
  element.textContent = '';
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

async function startEngine(): Promise<Transport> {
  const engine = (await WebAssembly.instantiate(takeData('engine'))).instance
    .exports as unknown as Engine;
  const write = (bytes: Uint8Array, address: number): [number, number] => {
    if (!address) throw new Error('There is not enough memory for this report.');
    new Uint8Array(engine.memory.buffer).set(bytes, address);
    return [address, bytes.length];
  };
  const load = (bytes: Uint8Array): [number, number] => write(bytes, engine.allocate(bytes.length));
  const output = (): ArrayBuffer =>
    engine.memory.buffer.slice(
      engine.outputAddress(),
      engine.outputAddress() + engine.outputSize(),
    );
  if (!engine.open(...load(takeData('image')), ...load(takeData('notes'))))
    throw new Error(new TextDecoder().decode(output()));
  return (request) => {
    const bytes = new TextEncoder().encode(request);
    engine.answer(write(bytes, engine.input(bytes.length))[1]);
    return Promise.resolve(output());
  };
}

let transport: Transport = overHttp;
const cache = new Map<string, unknown>();

export const link = {
  /** Of the outline that is shown. A reply about another state of a live run is dropped. */
  generation: 0,
  onGone: (): void => {},
};

let release = Promise.resolve();
addEventListener(
  'pointerdown',
  ({ target }) => {
    if (target instanceof HTMLCanvasElement || target instanceof HTMLSelectElement) return;
    release = new Promise((resolve) => {
      const ending = new AbortController();
      for (const type of ['pointerup', 'pointercancel', 'pointerleave', 'contextmenu'])
        document.documentElement.addEventListener(
          type,
          () => (ending.abort(), setTimeout(resolve)),
          { signal: ending.signal },
        );
    });
  },
  true,
);

/** A click is lost if its element is replaced between the press and the release. */
export const afterClick = (): Promise<void> => release;

export function useTransport(other: Transport): void {
  transport = other;
}

export async function connect(): Promise<void> {
  if (isReportFile()) transport = await startEngine();
}

export async function ask<Name extends Ask>(
  name: Name,
  request: object = {},
): Promise<Reply<Name>> {
  const bytes = await transport(
    JSON.stringify({ ask: name, ...(state.run === 'base' && { run: 'base' }), ...request }),
  ).catch((error: unknown) => {
    if (error instanceof Gone) link.onGone();
    throw error;
  });
  const size = new DataView(bytes).getUint32(0, true);
  const reply = JSON.parse(
    new TextDecoder().decode(new Uint8Array(bytes, 4, size)),
  ) as Reply<Name> & { error?: string };
  if (reply.error) throw new Error(reply.error);
  reply.words = bytes.slice(4 + size);
  return reply;
}

interface LatestOptions {
  /** Keep replies, and answer an unchanged request from them. */
  caches?: boolean;
  /** Pass on a reply even if a newer request waits: for pictures that know what they are of. */
  isEager?: boolean;
  /** It has aria-busy while what it shows is not of the newest request. */
  element?: HTMLElement;
  onError?: (message: string) => void;
}

/** One request at a time, and always the newest. An overtaken request's reply is dropped. */
export class Latest<Name extends Ask, Request extends object = object> {
  private wanted?: { key: string; request: Request };
  private shownKey = '';
  private isAsking = false;

  constructor(
    private readonly name: Name,
    private readonly show: (reply: Reply<Name>, request: Request) => void,
    private readonly options: LatestOptions = {},
  ) {}

  want(request: Request): void {
    const key = `${this.name} ${link.generation} ${JSON.stringify(request)}`;
    this.wanted = { key, request };
    const cached = this.options.caches && (cache.get(key) as Reply<Name> | undefined);
    if (key !== this.shownKey && cached) this.deliver(key, cached, request);
    this.options.element?.setAttribute('aria-busy', String(key !== this.shownKey));
    if (!this.isAsking) void this.run();
  }

  /** What is shown or on its way is out of date, and no request has taken its place yet. */
  hold(): void {
    this.wanted = undefined;
    this.options.element?.setAttribute('aria-busy', 'true');
  }

  /** Also forgets what was shown, so that the same request is shown anew. */
  reset(): void {
    this.wanted = undefined;
    this.shownKey = '';
  }

  private deliver(key: string, reply: Reply<Name>, request: Request): void {
    this.shownKey = key;
    this.show(reply, request);
  }

  private async run(): Promise<void> {
    this.isAsking = true;
    while (this.wanted && this.wanted.key !== this.shownKey) {
      const { key, request } = this.wanted;
      const reply = await ask(this.name, request).catch((error: unknown) => error as Error);
      if (trace.live && !this.options.isEager) await afterClick();
      const wantedKey = (this.wanted as { key: string } | undefined)?.key;
      if (reply instanceof Error) {
        if (wantedKey !== key) continue;
        this.shownKey = key;
        this.options.onError?.(reply.message);
      } else if (reply.generation !== link.generation) {
        if (wantedKey === key) break;
      } else {
        if (this.options.caches) cache.set(key, reply);
        if (cache.size > MOST_CACHED) cache.delete(cache.keys().next().value ?? '');
        if (wantedKey === key || (wantedKey && this.options.isEager))
          this.deliver(key, reply, request);
      }
      this.options.element?.setAttribute('aria-busy', String(wantedKey !== this.shownKey));
    }
    this.isAsking = false;
  }
}
