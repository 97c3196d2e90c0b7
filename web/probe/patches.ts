// Replaces methods so that a program cannot tell, and takes the replacements out again.

/** A method as its wrapper sees it. Arguments are passed on as they came, however wrong. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Method<This, Result = unknown> = (this: This, ...args: any[]) => Result;

/** Calls `method` with exactly the arguments that the program gave. */
export const forward = Reflect.apply as <This, Result>(
  method: Method<This, Result>,
  self: This,
  args: ArrayLike<unknown>,
) => Result;

interface Patch {
  target: Record<PropertyKey, unknown>;
  key: PropertyKey;
  part: 'value' | 'get' | 'set';
  wrap: (original: never) => object;
  original?: object;
  wrapper?: object;
}

/** Patches that go in and out together. A method that the platform lacks is left alone. */
export class Patches {
  isApplied = false;
  private readonly patches: Patch[] = [];

  method<This extends object, Result = unknown>(
    target: This | undefined,
    key: PropertyKey,
    wrap: (original: Method<This, Result>) => Method<This, Result>,
  ): void {
    if (target) this.patches.push({ target: target as Patch['target'], key, part: 'value', wrap });
  }

  /** Calls `note` after each call that returns. A fault in it never reaches the program. */
  after<This extends object, Result = never, First = never>(
    target: This | undefined,
    key: PropertyKey,
    note: (result: Result, self: This, first: First) => unknown,
  ): void {
    this.method<This, Result>(
      target,
      key,
      (original) =>
        function (first: First) {
          const result = forward(original, this, arguments);
          try {
            note(result, this, first);
          } catch {
            // The call goes unrecorded.
          }
          return result;
        },
    );
  }

  getter<This extends object, Result>(
    target: This | undefined,
    key: PropertyKey,
    wrap: (original: Method<This, Result>) => Method<This, Result>,
  ): void {
    if (target) this.patches.push({ target: target as Patch['target'], key, part: 'get', wrap });
  }

  setter<This extends object>(
    target: This | undefined,
    key: PropertyKey,
    wrap: (original: Method<This>) => Method<This>,
  ): void {
    if (target) this.patches.push({ target: target as Patch['target'], key, part: 'set', wrap });
  }

  apply(): void {
    this.isApplied = true;
    const changed = new Set<object>();
    for (const patch of this.patches) {
      if (patch.wrapper) continue;
      const original = currentOf(patch);
      if (typeof original !== 'function') continue;
      const wrapper = patch.wrap(original as never);
      Object.defineProperties(wrapper, {
        name: { value: original.name },
        length: { value: original.length },
      });
      if (!replace(patch, wrapper)) continue;
      patch.original = original;
      patch.wrapper = wrapper;
      changed.add(patch.target);
    }
    changed.forEach(makeMethodsConstant);
  }

  /** A wrapper that someone else has wrapped since stays in their chain, so it must be able to idle. */
  remove(): void {
    this.isApplied = false;
    const changed = new Set<object>();
    for (const patch of [...this.patches].reverse()) {
      if (!patch.original || currentOf(patch) !== patch.wrapper || !replace(patch, patch.original))
        continue;
      patch.original = patch.wrapper = undefined;
      changed.add(patch.target);
    }
    changed.forEach(makeMethodsConstant);
  }
}

const PASSING_KEY = Symbol();

/**
 * Once a method has been replaced, V8 no longer takes it for a constant, and the program's calls of
 * it stay slow. A deletion makes V8 lay the prototype out anew, and forget that.
 */
function makeMethodsConstant(target: object): void {
  if (Reflect.set(target, PASSING_KEY, 0)) Reflect.deleteProperty(target, PASSING_KEY);
}

function currentOf({ target, key, part }: Patch): unknown {
  return part === 'value'
    ? target[key]
    : (Object.getOwnPropertyDescriptor(target, key) as Record<string, unknown> | undefined)?.[part];
}

function replace({ target, key, part }: Patch, method: object): boolean {
  return part === 'value'
    ? Reflect.set(target, key, method)
    : Reflect.defineProperty(target, key, { [part]: method });
}

type Globals = typeof globalThis;

const classes: Partial<Globals> = {};

/** For a WebGPU whose classes are not global, as Dawn's under Node. */
export function useClasses(given: object): void {
  Object.assign(classes, given);
}

/** The prototype of a global class, where this runtime has that class. */
export function prototypeOf<Name extends keyof Globals>(
  name: Name,
): (Globals[Name] extends { prototype: infer Prototype } ? Prototype : never) | undefined {
  return ((classes[name] ?? globalThis[name]) as { prototype?: never } | undefined)?.prototype;
}

/** An iterable as an array, as it may be good for one pass only. Anything else is left for WebGPU to reject. */
export function listOf<Item>(value: Iterable<Item>): Item[] {
  const isOtherIterable =
    !Array.isArray(value) &&
    typeof value === 'object' &&
    typeof (value as Iterable<Item> | null)?.[Symbol.iterator] === 'function';
  return (isOtherIterable ? Array.from(value) : value) as Item[];
}
