import { deserialize, serialize } from 'node:v8';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

/** Keeps values compressed, outside the JavaScript heap. Objects that a value shares within itself stay shared. */
export class CompressedMap<Key, Value> {
  private readonly packed = new Map<Key, Uint8Array>();

  set(key: Key, value: Value): void {
    // The copy lets go of the larger buffer that zlib wrote into.
    this.packed.set(key, new Uint8Array(deflateRawSync(serialize(value), { level: constants.Z_BEST_SPEED })));
  }

  /** Each call makes a new copy. */
  get(key: Key): Value {
    const bytes = this.packed.get(key);
    if (!bytes) throw new Error('Nothing is stored under this key.');
    return deserialize(inflateRawSync(bytes));
  }
}
