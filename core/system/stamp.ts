import { readAsset } from './assets.ts';

/** What the build fixes about this program. */
export interface Stamp {
  version: string;
  /** A digest of the code and of the fields here. It is the same on every target. */
  build: string;
  /** Ed25519 public keys (base64 SPKI) that may sign a release index. */
  keys: string[];
  releaseUrl?: string;
}

export const STAMP_ASSET = 'stamp.json';

export function readStamp(): Stamp {
  return JSON.parse(readAsset(STAMP_ASSET).toString()) as Stamp;
}
