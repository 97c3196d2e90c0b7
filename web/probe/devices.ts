// Asks for timestamp queries on every device, and hides them from a program that did not.
import { forward, listOf, prototypeOf, type Method, type Patches } from './patches.js';

const TIMESTAMP_QUERY = 'timestamp-query';
const QUERIES_IN_PASSES = 'chromium-experimental-timestamp-query-inside-passes';

export interface DeviceWatcher {
  /** The device goes to the program once the returned promise, which never rejects, has settled. */
  deviceCreated(device: GPUDevice): Promise<unknown> | undefined;
}

/** A copy of the descriptor with the feature added, or undefined if it needs no change. */
function withTimestamps(
  adapter: GPUAdapter,
  descriptor: GPUDeviceDescriptor | null | undefined,
): [descriptor: GPUDeviceDescriptor, isAdded: boolean] | undefined {
  const source = descriptor ?? {};
  if (typeof source !== 'object' || !adapter.features.has(TIMESTAMP_QUERY)) return undefined;
  const { label, requiredLimits, defaultQueue, requiredFeatures = [] } = source;
  const features = listOf(requiredFeatures);
  if (!Array.isArray(features)) return undefined;
  const isAdded = !features.some((feature: unknown) => String(feature) === TIMESTAMP_QUERY);
  const copy: Record<string, unknown> = {
    label,
    requiredLimits,
    defaultQueue,
    requiredFeatures: isAdded ? [...features, TIMESTAMP_QUERY] : features,
  };
  for (const key in source) if (!(key in copy)) copy[key] = (source as typeof copy)[key];
  return [copy, isAdded];
}

// These outlive an installation, as its devices do.
const shownFeatures = new WeakMap<object, Set<string>>();
const timedDevices = new WeakSet<GPUDevice>();

export function hasTimestamps(device: GPUDevice): boolean {
  return timedDevices.has(device) || device.features.has(TIMESTAMP_QUERY);
}

export function patchDevices(patches: Patches, watcher: DeviceWatcher): void {
  function hideTimestamps(device: GPUDevice): void {
    const { features } = device;
    const shown = new Set(features);
    shown.delete(TIMESTAMP_QUERY);
    // A plain Set, or Dawn's property of the device itself, can simply be replaced.
    if (features instanceof Set || Object.keys(device).includes('features'))
      Reflect.defineProperty(device, 'features', { value: shown, configurable: true });
    shownFeatures.set(device.features, shown);
  }

  patches.method<GPUAdapter, Promise<GPUDevice>>(
    prototypeOf('GPUAdapter'),
    'requestDevice',
    (original) =>
      function (descriptor?: GPUDeviceDescriptor) {
        let changed: ReturnType<typeof withTimestamps>;
        try {
          changed = withTimestamps(this, descriptor);
        } catch {
          // WebGPU meets the same fault, and reports it in its own way.
        }
        return forward(original, this, changed ? [changed[0]] : arguments).then(async (device) => {
          try {
            if (changed) timedDevices.add(device);
            if (changed?.[1]) hideTimestamps(device);
            await watcher.deviceCreated(device);
          } catch {
            // The program gets its device, recorded or not.
          }
          return device;
        });
      },
  );

  const features = prototypeOf('GPUSupportedFeatures' as keyof typeof globalThis) as
    object | undefined;
  for (const key of ['has', 'keys', 'values', 'entries', Symbol.iterator] as const) {
    patches.method(
      features,
      key,
      (original) =>
        function () {
          const shown = shownFeatures.get(this);
          return shown && (key !== 'has' || arguments.length)
            ? forward(shown[key] as Method<object>, shown, arguments)
            : forward(original, this, arguments);
        },
    );
  }
  patches.method(
    features,
    'forEach',
    (original) =>
      function (visit: unknown, self: unknown) {
        const shown = shownFeatures.get(this);
        if (!shown || typeof visit !== 'function') return forward(original, this, arguments);
        for (const feature of shown)
          forward(visit as Method<unknown>, self, [feature, feature, this]);
        return undefined;
      },
  );
  patches.getter<object, number>(
    features,
    'size',
    (original) =>
      function () {
        return shownFeatures.get(this)?.size ?? original.call(this);
      },
  );

  patches.method(
    prototypeOf('GPUDevice'),
    'createQuerySet',
    (original) =>
      function (descriptor?: GPUQuerySetDescriptor) {
        const shown = descriptor?.type === 'timestamp' && shownFeatures.get(this.features);
        if (shown && !shown.has(QUERIES_IN_PASSES)) {
          throw new TypeError(
            `Failed to execute 'createQuerySet' on 'GPUDevice': Use of timestamp queries requires the '${TIMESTAMP_QUERY}' or '${QUERIES_IN_PASSES}' feature to be enabled on [Device${this.label ? ` "${this.label}"` : ''}].`,
          );
        }
        return forward(original, this, arguments);
      },
  );
}

export interface DeviceFacts {
  id: number;
  label: string;
  adapter: object;
  lost?: boolean;
}

/** As lap_adapter_from_json reads it. */
export function describeAdapter({ adapterInfo }: GPUDevice, hasTimestamps: boolean): object {
  const { vendor, architecture, device, description, isFallbackAdapter } =
    (adapterInfo as GPUAdapterInfo | undefined) ?? {};
  return {
    vendor,
    architecture,
    device,
    description,
    fallback: isFallbackAdapter,
    timestamp_query: hasTimestamps,
  };
}
