/** The size of `text` in UTF-8. */
export function byteLength(text: string): number {
  return Buffer.byteLength(text);
}

/** `1 line`, `1,200 lines`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** Digits in groups of three, whatever the locale. */
export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** The start of `text`, at most `length` UTF-16 units long. Half a surrogate pair would break later requests. */
export function headOf(text: string, length: number): string {
  const last = text.charCodeAt(length - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? length - 1 : length);
}

/** The longest start of `text` that fits in `bytes` of UTF-8, in whole characters. */
export function startWithin(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.min(bytes, 3 * text.length))).read);
}

/** By code unit, since a locale's order differs between machines. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
