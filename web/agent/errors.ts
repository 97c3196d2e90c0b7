// Reports the program's WebGPU errors. It only listens: the program still gets every event, every
// result of an error scope and every rejection, and the console still shows them.
import { forward, prototypeOf, type Patches } from '../probe/patches.js';
import type { Connection } from './connection.js';

const MOST_MESSAGE_LENGTH = 2000;

/** Tells the command of an error. */
export type TellError = (facts: { name: string | undefined; message: string }) => void;

function report(
  tell: TellError,
  error: unknown,
  name = (error as object | null)?.constructor.name,
): void {
  const { message } = (error ?? {}) as { message?: unknown };
  if (typeof message === 'string') tell({ name, message: message.slice(0, MOST_MESSAGE_LENGTH) });
}

/** For the errors that no scope of the program catches. */
export function listenForErrors(
  connection: Connection,
  device: Partial<EventTarget>,
  tell: TellError,
): void {
  const listener = (event: Event): void => {
    report(tell, (event as GPUUncapturedErrorEvent).error);
  };
  device.addEventListener?.('uncapturederror', listener);
  if (!connection.options.guest) return;
  const reference = new WeakRef(device);
  connection.onLeaving(() => reference.deref()?.removeEventListener?.('uncapturederror', listener));
}

/** For those that it catches itself, as engines do in order to log them. */
export function patchErrors(patches: Patches, tell: TellError): void {
  patches.method<GPUDevice, Promise<GPUError | null>>(
    prototypeOf('GPUDevice'),
    'popErrorScope',
    (original) =>
      function () {
        return forward(original, this, arguments).then((error) => {
          report(tell, error);
          return error;
        });
      },
  );
  for (const method of ['createRenderPipelineAsync', 'createComputePipelineAsync'])
    patches.method<GPUDevice, Promise<unknown>>(
      prototypeOf('GPUDevice'),
      method,
      (original) =>
        function () {
          return forward(original, this, arguments).catch((error: unknown) => {
            report(tell, error, 'GPUPipelineError');
            throw error;
          });
        },
    );
}
