// Allocations and uploads: their memory, their counts, and the time of the large ones
// (src/probe/recorder/evidence.h).
import { CauseKind, CauseSite, CountKind, Least } from '../core/exports.js';
import type { Activity } from '../probe/encoders.js';
import { forward, type Patches } from '../probe/patches.js';
import type { Contexts, GlContext } from './contexts.js';
import { CUBE_FACES, GL, patchAround, patchBoth, sizeOf, type Arguments } from './gl.js';
import type { Shape } from './memory.js';
import type { Passes } from './passes.js';
import type { QueuedWork } from './queued_work.js';

type Data = Partial<ArrayBufferView> & { BYTES_PER_ELEMENT?: number };

/** Where a call's arguments have its width, its format, and its type and data if it has those. */
type Places = [width: number, format: number, type: number, data: number];
const NONE = -1;
const FEWEST_SIZED_ARGUMENTS = 9;

/** The short forms of the first two take their size from an image, and end as the long ones do. */
const IMAGE_CALLS = {
  texImage2D: [3, 2, 7, 8],
  texSubImage2D: [4, 6, 7, 8],
  texImage3D: [3, 2, 8, 9],
  texSubImage3D: [5, 8, 9, 10],
  compressedTexImage2D: [3, 2, NONE, 6],
  compressedTexSubImage2D: [4, 6, NONE, 7],
  compressedTexImage3D: [3, 2, NONE, 7],
  compressedTexSubImage3D: [5, 8, NONE, 9],
  copyTexImage2D: [5, 2, NONE, NONE],
} satisfies Record<string, Places>;

function shapeAt(args: Arguments, is3d: boolean, [width, format, type]: Places): Shape {
  return {
    width: sizeOf(args[width]),
    height: sizeOf(args[width + 1]),
    depth: is3d ? sizeOf(args[width + 2]) : 1,
    format: sizeOf(args[format]),
    type: sizeOf(args[type]),
  };
}

function shapeOfImage(args: Arguments, formatAt: number): Shape {
  const image = args[args.length - 1] as Record<string, unknown>;
  return {
    width: sizeOf(image.videoWidth ?? image.naturalWidth ?? image.displayWidth ?? image.width),
    height: sizeOf(image.videoHeight ?? image.naturalHeight ?? image.displayHeight ?? image.height),
    depth: 1,
    format: sizeOf(args[formatAt]),
    type: sizeOf(args[args.length - 2]),
  };
}

/** WebGL's second version can take a part of the data, in elements. A length of 0 is the rest. */
export function bytesOfData(
  data: Data | null | undefined,
  start: unknown,
  length: unknown,
): number {
  const unitBytes = data?.BYTES_PER_ELEMENT ?? 1;
  if (length) return sizeOf(length) * unitBytes;
  return Math.max((data?.byteLength ?? 0) - (start ? sizeOf(start) * unitBytes : 0), 0) || 0;
}

/** Levels that are made together count as one image. */
const [ALL_LEVELS, GENERATED_LEVELS] = [-1, -2];

function imageOf(target: unknown, level: number): number {
  const face = sizeOf(target) - GL.TEXTURE_CUBE_MAP_POSITIVE_X;
  return level * CUBE_FACES + (face >= 0 && face < CUBE_FACES ? face : 0);
}

function bytesOfLevels(context: GlContext, target: unknown, shape: Shape, levels: number): number {
  const depth = target === GL.TEXTURE_3D ? shape.depth : 1;
  const width = context.session.c.texelCount(shape.width, shape.height, depth, levels);
  const height = target === GL.TEXTURE_CUBE_MAP ? CUBE_FACES : 1;
  return context.memory.bytesOf({ ...shape, width, height, depth: shape.depth / depth });
}

export class Transfers {
  constructor(
    private readonly activity: Activity,
    private readonly contexts: Contexts,
    private readonly passes: Passes,
    private readonly queuedWork: QueuedWork,
  ) {}

  /** These stay patched while idle, so that a later recording knows what is alive. */
  patchAllocations(patches: Patches): void {
    this.patchImages(patches, false);
    this.patchStorage(patches);
    this.patch(patches, 'bufferData', (context, { 0: target, 1: data, 3: start, 4: length }) => {
      const isFilled = typeof data === 'object';
      const bytes = isFilled ? bytesOfData(data, start, length) : sizeOf(data);
      return this.begin(context, target, isFilled, bytes, false, (buffer) => {
        context.memory.setImage(buffer, 0, bytes);
      });
    });
    for (const key of ['deleteBuffer', 'deleteTexture', 'deleteRenderbuffer'] as const)
      patchAround(patches, key, (gl, { 0: resource }) => () => {
        if (resource) this.contexts.find(gl)?.memory.remove(resource);
      });
  }

  patchUploads(patches: Patches): void {
    const { activity, contexts } = this;
    const begin = this.begin.bind(this);
    this.patchImages(patches, true);
    // A frame makes thousands of small ones, and those are only counted.
    patchBoth(
      patches,
      'bufferSubData',
      (original) =>
        function (target: unknown, _: unknown, data?: Data, start?: unknown, length?: unknown) {
          let bytes = 0;
          let end;
          try {
            bytes = bytesOfData(data, start, length);
            const context = bytes >= +Least.TimedBytes && contexts.of(this);
            if (context) end = begin(context, target, true, bytes, false);
          } catch {
            // WebGL rejects such a call itself.
          }
          forward(original, this, arguments);
          if (end) end();
          else activity.session?.c.countWork(CountKind.UploadBytes, bytes);
        },
    );
  }

  private patch(
    patches: Patches,
    key: Parameters<typeof patchAround>[1],
    before: (context: GlContext, args: Arguments) => (() => void) | undefined,
  ): void {
    patchAround(patches, key, (gl, args) => {
      const context = this.contexts.of(gl);
      return context && before(context, args);
    });
  }

  /** Those that replace a part of an image, or else those that make one. */
  private patchImages(patches: Patches, areParts: boolean): void {
    for (const [key, places] of Object.entries<Places>(IMAGE_CALLS)) {
      if (key.includes('Sub') !== areParts) continue;
      this.patch(patches, key as keyof typeof IMAGE_CALLS, (context, args) => {
        const hasImage = key.startsWith('tex') && args.length < FEWEST_SIZED_ARGUMENTS;
        const shape = hasImage
          ? shapeOfImage(args, areParts ? args.length - 3 : places[1])
          : shapeAt(args, key.endsWith('3D'), places);
        const data = args[hasImage ? args.length - 1 : places[3]];
        const isFilled = typeof data === 'object' && !!data;
        if (areParts && !isFilled) return undefined;
        const bytes = context.memory.bytesOf(shape);
        const level = sizeOf(args[1]);
        return this.begin(context, args[0], isFilled, bytes, true, (texture) => {
          if (areParts) return;
          if (level) context.memory.setImage(texture, GENERATED_LEVELS, 0);
          context.memory.setImage(
            texture,
            imageOf(args[0], level),
            bytes,
            level ? undefined : shape,
          );
        });
      });
    }
  }

  private patchStorage(patches: Patches): void {
    const allocate = (context: GlContext, target: unknown, shape: Shape, bytes: number) =>
      this.begin(context, target, false, bytes, true, (resource) => {
        context.memory.setImage(resource, ALL_LEVELS, bytes, shape);
      });
    for (const key of ['texStorage2D', 'texStorage3D'] as const)
      this.patch(patches, key, (context, args) => {
        const shape = shapeAt(args, key.endsWith('3D'), [3, 2, NONE, NONE]);
        const bytes = bytesOfLevels(context, args[0], shape, sizeOf(args[1]));
        return allocate(context, args[0], shape, bytes);
      });
    for (const key of ['renderbufferStorage', 'renderbufferStorageMultisample'] as const)
      this.patch(patches, key, (context, args) => {
        const formatAt = key === 'renderbufferStorage' ? 1 : 2;
        const shape = shapeAt(args, false, [formatAt + 1, formatAt, NONE, NONE]);
        const samples = formatAt === 1 ? 1 : Math.max(sizeOf(args[1]), 1);
        return allocate(context, args[0], shape, context.memory.bytesOf(shape) * samples);
      });
    this.patch(patches, 'generateMipmap', (context, { 0: target }) => {
      this.passes.beginLabelledPass(context.gl, 'generateMipmap');
      return () => {
        const { memory } = context;
        this.passes.endPass();
        const texture = context.boundTo(target);
        const shape = memory.shapeOf(texture);
        if (!texture || !shape) return;
        if (memory.hasImage(texture, ALL_LEVELS) || memory.hasImage(texture, imageOf(target, 1)))
          return;
        const levels = Math.floor(Math.log2(Math.max(shape.width, shape.height, 1))) + 1;
        const [all = 0, first = 0] = [levels, 1].map((count) =>
          bytesOfLevels(context, target, shape, count),
        );
        memory.setImage(texture, GENERATED_LEVELS, all - first);
      };
    });
  }

  /** Before a call on what is bound to `target`. Returns what to do after it. */
  private begin(
    context: GlContext,
    target: unknown,
    isUpload: boolean,
    bytes: number,
    isTexture: boolean,
    allocated?: (resource: object) => void,
  ): () => void {
    const { c, names, nowMs } = context.session;
    const isTimed = this.activity.isRecording && bytes >= +Least.TimedBytes;
    const isQueued = isTimed && bytes >= +Least.QueuedBytes;
    if (isQueued) this.passes.pause();
    const startMs = isTimed ? nowMs() : 0;
    return () => {
      const endMs = isTimed ? nowMs() : 0;
      const resource = context.boundTo(target);
      if (resource) allocated?.(resource);
      if (isUpload) c.countWork(CountKind.UploadBytes, bytes);
      if (!isTimed) return;
      const kind = isUpload ? CauseKind.Upload : CauseKind.Allocation;
      const name = context.memory.nameOf(resource, isTexture);
      c.noteCause(kind, CauseSite.OfCall, names.ofText(name), 0, bytes, startMs, endMs);
      if (isQueued) this.queuedWork.add(context, resource, kind, name, bytes, startMs);
    };
  }
}
