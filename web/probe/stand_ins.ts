// While frames are measured, each canvas hands out a plain texture, so no frame waits for the
// display.
import type { Metadata } from './metadata.js';
import type { NativeWebGpu } from './native.js';
import { forward, Patches, prototypeOf } from './patches.js';

const RENDER_ATTACHMENT = 0x10;

interface StandIn {
  texture: GPUTexture;
  configuration: GPUCanvasConfiguration;
}

export class StandIns {
  private readonly patches = new Patches();
  private readonly made: GPUTexture[] = [];
  private byContext: Map<GPUCanvasContext, StandIn> | undefined;

  constructor(
    private readonly native: NativeWebGpu,
    private readonly metadata: Metadata,
  ) {
    const textureOf = this.textureOf.bind(this);
    this.patches.method(
      prototypeOf('GPUCanvasContext'),
      'getCurrentTexture',
      (original) =>
        function () {
          return textureOf(this) ?? forward(original, this, arguments);
        },
    );
    // React Native presents by hand, and a stand-in has nothing to present.
    const standsIn = (context: GPUCanvasContext): boolean => !!this.byContext?.has(context);
    this.patches.method(
      prototypeOf('GPUCanvasContext'),
      'present',
      (original) =>
        function () {
          return standsIn(this) ? undefined : forward(original, this, arguments);
        },
    );
  }

  apply(): void {
    this.byContext = new Map();
    this.patches.apply();
  }

  remove(): void {
    this.byContext = undefined;
    this.patches.remove();
    for (const texture of this.made.splice(0)) this.native.texture.destroy.call(texture);
  }

  private textureOf(context: GPUCanvasContext): GPUTexture | undefined {
    if (!this.byContext) return undefined;
    const { width, height } = context.canvas;
    const known = this.byContext.get(context);
    const configuration = this.metadata.configurationOf(context);
    if (!configuration || !width || !height) return undefined;
    if (
      known?.configuration === configuration &&
      known.texture.width === width &&
      known.texture.height === height
    )
      return known.texture;
    const { device, format, usage = RENDER_ATTACHMENT, viewFormats } = configuration;
    const texture = this.native.device.createTexture.call(device, {
      size: [width, height],
      format,
      usage,
      viewFormats,
    });
    this.byContext.set(context, { texture, configuration });
    this.metadata.canvasTextures.add(texture);
    this.made.push(texture);
    return texture;
  }
}
