/** V8 sizes its heap for speed, and lets garbage that dies with each call hold some 50 MB of a process that stays. */
const FLAGS = {
  /** For a process that must answer quickly under load. */
  steady: ['--semi-space-growth-factor=1'],
  small: ['--semi-space-growth-factor=1', '--heap-growing-percent=20'],
  /** For one that also parses a file now and then, where optimising a grammar would buy little for 40 MB. */
  smallest: [
    '--heap-growing-percent=10',
    '--optimize-for-size',
    '--liftoff-only',
    '--no-wasm-dynamic-tiering',
    '--no-wasm-tier-up',
  ],
};

/** Call it once the process has started, since a change of flags makes V8 refuse Node's own compiled code. */
export function keepHeap(size: keyof typeof FLAGS): void {
  for (const flag of FLAGS[size]) process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}
