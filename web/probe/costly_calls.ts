// Counts and times the calls that can hold a frame up: compiles, allocations, uploads and reads of a
// canvas (src/probe/recorder/evidence.h).
import { CauseKind, CauseSite, CountKind, Least } from '../core/exports.js';
import type { CpuTime } from './cpu_time.js';
import type { Activity } from './encoders.js';
import type { Metadata, Pipeline } from './metadata.js';
import type { NativeWebGpu } from './native.js';
import { forward, prototypeOf, type Patches } from './patches.js';
import type { Resource } from './resources.js';
import type { Session } from './session.js';

type Data = ArrayBufferView & { BYTES_PER_ELEMENT?: number };

export class CostlyCalls {
  constructor(
    private readonly activity: Activity,
    private readonly cpuTime: CpuTime,
    private readonly native: NativeWebGpu,
    private readonly nowMs: () => number,
  ) {}

  /** These stay in place while idle, so that a later recording knows what is alive. */
  patchCreation(patches: Patches, metadata: Metadata, sessionOf: () => Session | undefined): void {
    const { activity, nowMs } = this;
    const prototype = prototypeOf('GPUDevice');
    for (const key of ['createBuffer', 'createTexture'])
      this.time(patches, prototype, key, (resource: Resource, device, startMs) => {
        const bytes = sessionOf()?.resources.add(resource, device) ?? 0;
        const isFilled = (resource as GPUBuffer).mapState === 'mapped';
        this.noteTransfer(
          isFilled ? CauseKind.Upload : CauseKind.Allocation,
          resource,
          bytes,
          startMs,
        );
      });
    this.time(
      patches,
      prototype,
      'createShaderModule',
      (module: GPUShaderModule, device, startMs) => {
        this.note(
          CauseKind.Compile,
          ({ names }) => names.ofText(module.label || 'shader'),
          0,
          startMs,
          device,
        );
      },
    );
    for (const key of ['createRenderPipeline', 'createComputePipeline']) {
      this.time(patches, prototype, key, (pipeline: Pipeline, device, startMs) => {
        const { stages } = metadata.factsOf(pipeline);
        const codeBytes = stages.reduce((sum, { code = '' }) => sum + code.length, 1);
        activity.session?.c.countWork(CountKind.PipelinesCreated, 1);
        this.note(
          CauseKind.Compile,
          ({ names }) => names.titleOf(pipeline),
          codeBytes,
          startMs,
          device,
        );
      });
      patches.method<GPUDevice, Promise<Pipeline>>(
        prototype,
        `${key}Async`,
        (original) =>
          function () {
            const created = forward(original, this, arguments);
            if (!activity.session) return created;
            const requestedMs = nowMs();
            activity.session.c.countWork(CountKind.PipelinesCreated, 1);
            return created.then((pipeline) => {
              activity.session?.c.pipelineReady(requestedMs, nowMs());
              return pipeline;
            });
          },
      );
    }
    patches.after(prototype, 'createBindGroup', () =>
      activity.session?.c.countWork(CountKind.BindGroupsCreated, 1),
    );
  }

  patchTransfers(patches: Patches): void {
    const { nowMs } = this;
    const noteTransfer = this.noteTransfer.bind(this);
    const queue = prototypeOf('GPUQueue');
    // A frame makes thousands of small ones, and for those it does not read the clock.
    patches.method(
      queue,
      'writeBuffer',
      (original) =>
        function (buffer: GPUBuffer, _: unknown, data?: Data, start: unknown = 0, count?: unknown) {
          const unitBytes = data?.BYTES_PER_ELEMENT ?? 1;
          const bytes =
            count === undefined
              ? (data?.byteLength ?? 0) - (typeof start === 'number' ? start * unitBytes : 0)
              : typeof count === 'number'
                ? count * unitBytes
                : 0;
          const startMs = bytes < +Least.TimedBytes ? 0 : nowMs();
          const result = forward(original, this, arguments);
          noteTransfer(CauseKind.Upload, buffer, bytes || 0, startMs);
          return result;
        },
    );
    for (const [key, targetAt, sizeAt] of [
      ['writeTexture', 0, 3],
      ['copyExternalImageToTexture', 1, 2],
    ] as const)
      this.time(patches, queue, key, (_, __, startMs, args) => {
        const { texture } = args[targetAt] as GPUTexelCopyTextureInfo;
        const bytes = this.activity.session?.resources.bytesOf(
          texture,
          args[sizeAt] as GPUExtent3D,
        );
        noteTransfer(CauseKind.Upload, texture, bytes ?? 0, startMs);
      });

    const noteRead = (
      { width, height }: { width: number; height: number },
      startMs: number,
    ): void => {
      this.note(
        CauseKind.Readback,
        ({ names }) => names.ofText('canvas'),
        width * height * 4,
        startMs,
      );
    };
    for (const key of ['toDataURL', 'toBlob'])
      this.time(patches, prototypeOf('HTMLCanvasElement'), key, (_, canvas, startMs) => {
        noteRead(canvas, startMs);
      });
    for (const name of ['CanvasRenderingContext2D', 'OffscreenCanvasRenderingContext2D'] as const)
      this.time<object, ImageData>(
        patches,
        prototypeOf(name),
        'getImageData',
        (image, _, startMs) => {
          noteRead(image, startMs);
        },
      );
  }

  private time<This extends object, Result>(
    patches: Patches,
    prototype: This | undefined,
    key: string,
    note: (result: Result, self: This, startMs: number, args: IArguments) => void,
  ): void {
    const { nowMs } = this;
    patches.method<This, Result>(
      prototype,
      key,
      (original) =>
        function () {
          const startMs = nowMs();
          const result = forward(original, this, arguments);
          try {
            note(result, this, startMs, arguments);
          } catch {
            // The call goes unrecorded.
          }
          return result;
        },
    );
  }

  private noteTransfer(kind: CauseKind, resource: Resource, bytes: number, startMs: number): void {
    const { session } = this.activity;
    if (kind === CauseKind.Upload) session?.c.countWork(CountKind.UploadBytes, bytes);
    if (!session || bytes < +Least.TimedBytes) return;
    const { resources } = session;
    const device = bytes < +Least.QueuedBytes ? undefined : resources.devices.get(resource);
    this.note(kind, () => resources.nameOf(resource), bytes, startMs, device);
  }

  /**
   * With a `device`, the call left work for the GPU process. That process takes calls in order, so
   * an empty error scope is answered when the work is done. Names do not last that long.
   */
  private note(
    kind: CauseKind,
    nameOf: (session: Session) => number,
    bytes: number,
    startMs: number,
    device?: GPUDevice,
  ): void {
    const { session } = this.activity;
    if (!session) return;
    this.cpuTime.noteWork(startMs);
    const tell = (site: CauseSite): void => {
      const endMs = this.nowMs();
      session.c.noteCause(kind, site, nameOf(session), 0, bytes, startMs, endMs);
    };
    tell(CauseSite.OfCall);
    if (!device) return;
    this.native.device.pushErrorScope.call(device, 'validation');
    this.native.device.popErrorScope
      .call(device)
      .then(() => {
        tell(CauseSite.Queue);
      })
      .catch(() => undefined);
  }
}
