const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const LITERAL = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
const NONE: readonly Span[] = [];

/**
 * Where a JSON value lies in a request's bytes. Parsing and printing a body would reorder numeric keys and round
 * large numbers, which a provider sees as a changed history. So edits splice bytes, and strings are read on demand.
 */
export class Span {
  readonly source: Buffer;
  readonly start: number;
  end: number;
  /** The key that it stands under in an object. */
  key: Span | undefined;
  children: readonly Span[] = NONE;

  constructor(source: Buffer, start: number) {
    this.source = source;
    this.start = start;
    this.end = start;
    this.key = undefined;
  }

  get bytes(): number {
    return this.end - this.start;
  }

  get isString(): boolean {
    return this.source[this.start] === QUOTE;
  }

  get isList(): boolean {
    return this.source[this.start] === OPEN_LIST;
  }

  get isObject(): boolean {
    return this.source[this.start] === OPEN_OBJECT;
  }

  get isNull(): boolean {
    return this.source[this.start] === 0x6e;
  }

  get items(): readonly Span[] {
    return this.isList ? this.children : NONE;
  }

  get raw(): string {
    return this.source.toString('utf8', this.start, this.end);
  }

  get value(): unknown {
    return JSON.parse(this.raw);
  }

  get text(): string | undefined {
    return this.isString ? (this.value as string) : undefined;
  }

  /** A field of an object. `null` counts as absent, as it does for the providers. */
  get(name: string): Span | undefined {
    const field = this.field(name);
    return field?.isNull ? undefined : field;
  }

  field(name: string): Span | undefined {
    return this.children.findLast((child) => child.key?.is(name));
  }

  /** Compares with a plain ASCII word, without decoding. */
  is(word: string): boolean {
    if (this.bytes !== word.length + 2 || !this.isString) return false;
    for (let at = 0; at < word.length; at++) if (this.source[this.start + 1 + at] !== word.charCodeAt(at)) return false;
    return true;
  }

  includes(word: string): boolean {
    return this.source.subarray(this.start, this.end).includes(word);
  }
}

/** `undefined` where the structure is not JSON. What is inside strings is left for the upstream to judge. */
export function scan(source: Buffer): Span | undefined {
  // One character per byte, for the speed of `indexOf` on strings.
  const text = source.toString('latin1');
  let at = 0;

  const peek = (): number | undefined => {
    let byte = source[at];
    while (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = source[++at];
    return byte;
  };
  const expect = (byte: number): void => {
    if (peek() !== byte) throw new SyntaxError();
    at++;
  };
  const skipString = (): void => {
    for (let escaped = true; escaped; ) {
      at = text.indexOf('"', at + 1);
      if (at === -1) throw new SyntaxError();
      escaped = false;
      for (let back = at - 1; source[back] === BACKSLASH; back--) escaped = !escaped;
    }
    at++;
  };
  const readChildren = (close: number): Span[] => {
    const children: Span[] = [];
    at++;
    while (peek() !== close) {
      if (children.length > 0) expect(COMMA);
      const key = close === CLOSE_OBJECT ? read() : undefined;
      if (key && !key.isString) throw new SyntaxError();
      if (key) expect(COLON);
      const child = read();
      child.key = key;
      children.push(child);
    }
    at++;
    return children;
  };
  const read = (): Span => {
    const first = peek();
    const span = new Span(source, at);
    if (first === QUOTE) skipString();
    else if (first === OPEN_OBJECT) span.children = readChildren(CLOSE_OBJECT);
    else if (first === OPEN_LIST) span.children = readChildren(CLOSE_LIST);
    else {
      while (isLiteralByte(source[at])) at++;
      if (!LITERAL.test(text.slice(span.start, at))) throw new SyntaxError();
    }
    span.end = at;
    return span;
  };

  try {
    const root = read();
    return peek() === undefined ? root : undefined;
  } catch {
    // Also nesting that is deep enough to exhaust the stack.
    return undefined;
  }
}

/** For a value that is not in a request's bytes. `undefined` if JSON cannot hold it. */
export function spanOf(value: unknown): Span | undefined {
  try {
    return scan(Buffer.from(JSON.stringify(value)));
  } catch {
    return undefined;
  }
}

function isLiteralByte(byte: number | undefined): boolean {
  return byte !== undefined && byte > 0x20 && byte !== COMMA && byte !== CLOSE_LIST && byte !== CLOSE_OBJECT;
}
