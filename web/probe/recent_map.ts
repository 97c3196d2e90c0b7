/**
 * A WeakMap for objects that mostly live one at a time, such as passes. The newest entry sits in a
 * field: adding a short-lived key to a real WeakMap costs more than the rest of timing a pass.
 */
export class RecentMap<Key extends object, Value> {
  private key: Key | undefined = undefined;
  private value: Value | undefined = undefined;
  private readonly older = new WeakMap<Key, Value>();

  set(key: Key, value: Value): void {
    if (this.key) this.older.set(this.key, this.value as Value);
    this.key = key;
    this.value = value;
  }

  get(key: Key): Value | undefined {
    return key === this.key ? this.value : this.older.get(key);
  }

  /** Gets and deletes. */
  take(key: Key): Value | undefined {
    const value = this.get(key);
    if (key === this.key) this.key = this.value = undefined;
    else this.older.delete(key);
    return value;
  }
}
