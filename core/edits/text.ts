/** Adds and removes whole lines. `removeLines` is the exact inverse of `addLines`, wherever the file ends. */

export function splice(text: string, start: number, end: number, insert = ''): string {
  return text.slice(0, start) + insert + text.slice(end);
}

export function eolOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

function breakBefore(text: string, offset: number): number {
  if (text[offset - 1] !== '\n') return offset;
  return text[offset - 2] === '\r' ? offset - 2 : offset - 1;
}

function breakAfter(text: string, offset: number): number {
  if (text.startsWith('\r\n', offset)) return offset + 2;
  return text[offset] === '\n' ? offset + 1 : offset;
}

/** Where the line that holds `offset` ends, before its line break. */
export function lineEnd(text: string, offset: number): number {
  const next = text.indexOf('\n', offset);
  return next === -1 ? text.length : breakBefore(text, next + 1);
}

export function lastLineEnd(text: string): number {
  return breakBefore(text, text.length);
}

/** `after` is the end of a line, or `undefined` for the top of the file. Two `breaks` leave an empty line between. */
export function addLines(text: string, after: number | undefined, lines: readonly string[], breaks = 1): string {
  const eol = eolOf(text);
  const block = lines.join(eol);
  if (after === undefined || text === '') return block + eol + text;
  return splice(text, after, after, eol.repeat(breaks) + block);
}

/** Removes the lines that `start` and `end` are on, and all between. */
export function removeLines(text: string, start: number, end: number, breaks = 1): string {
  const first = start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1;
  let [from, to] = [first, lineEnd(text, end)];
  for (let count = 0; count < breaks; count++) {
    if (first === 0) to = breakAfter(text, to);
    else from = breakBefore(text, from);
  }
  return splice(text, from, to);
}
