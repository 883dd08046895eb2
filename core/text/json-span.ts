const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
/** Well within the stack, for the scanner and for whatever walks its spans. */
const MAX_DEPTH = 1000;
const NONE: readonly JsonSpan[] = [];

/**
 * Where a JSON value lies in a text, or in bytes. Parsing and printing would reorder numeric keys, round large numbers
 * and escape strings anew. So values keep their text as written, and strings are read on demand.
 */
export class JsonSpan {
  readonly start: number;
  end: number;
  /** The key that it stands under in an object. */
  key: JsonSpan | undefined = undefined;
  children: readonly JsonSpan[] = NONE;
  private readonly source: string | Buffer;
  private readonly first: number;

  constructor(source: string | Buffer, start: number, first: number) {
    this.source = source;
    this.start = start;
    this.end = start;
    this.first = first;
  }

  /** Characters, where a text was scanned. */
  get bytes(): number {
    return this.end - this.start;
  }

  get isString(): boolean {
    return this.first === QUOTE;
  }

  get isList(): boolean {
    return this.first === OPEN_LIST;
  }

  get isObject(): boolean {
    return this.first === OPEN_OBJECT;
  }

  /** Neither a list nor an object. */
  get isPlain(): boolean {
    return !this.isList && !this.isObject;
  }

  get items(): readonly JsonSpan[] {
    return this.isList ? this.children : NONE;
  }

  get raw(): string {
    return this.rawHead(this.bytes);
  }

  get value(): unknown {
    return JSON.parse(this.raw);
  }

  get text(): string | undefined {
    if (!this.isString) return undefined;
    const { raw } = this;
    // Most are ids and names, for which starting the parser is the main cost.
    return raw.includes('\\') ? (JSON.parse(raw) as string) : raw.slice(1, -1);
  }

  rawHead(length: number): string {
    const { source, start } = this;
    const end = Math.min(this.end, start + length);
    return typeof source === 'string' ? source.slice(start, end) : source.toString('utf8', start, end);
  }

  /** A field of an object. `null` counts as absent, as it does for the providers. */
  get(name: string): JsonSpan | undefined {
    const field = this.field(name);
    return field?.first === 0x6e ? undefined : field;
  }

  field(name: string): JsonSpan | undefined {
    const { children } = this;
    for (let at = children.length - 1; at >= 0; at--) if (children[at]?.key?.is(name)) return children[at];
    return undefined;
  }

  /** Compares with a plain ASCII word, without decoding. */
  is(word: string): boolean {
    const { source, start } = this;
    if (this.bytes !== word.length + 2 || !this.isString) return false;
    if (typeof source === 'string') return source.startsWith(word, start + 1);
    for (let at = 0; at < word.length; at++) if (source[start + 1 + at] !== word.charCodeAt(at)) return false;
    return true;
  }
}

/** Reads one value after another from a source that need not be all JSON. It leaves the inside of strings unchecked. */
export class JsonScanner {
  /** After a failure, where the source stopped being JSON. */
  at = 0;
  private readonly source: string | Buffer;
  private readonly text: string;
  /** No string may hold a line break. The next one's place is kept, so that a long line is searched once. */
  private lineBreak: number;

  constructor(source: string | Buffer) {
    this.source = source;
    // One character for each byte, so that places are the same in both.
    this.text = typeof source === 'string' ? source : source.toString('latin1');
    this.lineBreak = this.text.indexOf('\n');
  }

  /** `levels` is how deep lists and objects may nest. */
  value(levels = MAX_DEPTH): JsonSpan | undefined {
    const first = this.peek();
    const span = new JsonSpan(this.source, this.at, first);
    if (!(span.isPlain ? this.skipPlain(first) : levels > 0 && this.readChildren(span, levels - 1))) return undefined;
    span.end = this.at;
    return span;
  }

  /** The code of the next character that is not space. `NaN` at the end. */
  peek(): number {
    let code = this.text.charCodeAt(this.at);
    while (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) code = this.text.charCodeAt(++this.at);
    return code;
  }

  private readChildren(span: JsonSpan, levels: number): boolean {
    const { isObject } = span;
    const children: JsonSpan[] = [];
    this.at++;
    while (!this.take(isObject ? CLOSE_OBJECT : CLOSE_LIST)) {
      if (children.length > 0 && !this.take(COMMA)) return false;
      const key = isObject && this.peek() === QUOTE ? this.value() : undefined;
      if (isObject && !(key && this.take(COLON))) return false;
      const child = this.value(levels);
      if (!child) return false;
      child.key = key;
      children.push(child);
    }
    span.children = children;
    return true;
  }

  private take(code: number): boolean {
    if (this.peek() !== code) return false;
    this.at++;
    return true;
  }

  private skipPlain(first: number): boolean {
    if (first === QUOTE) return this.skipString();
    LITERAL.lastIndex = this.at;
    if (!LITERAL.test(this.text)) return false;
    this.at = LITERAL.lastIndex;
    return true;
  }

  private skipString(): boolean {
    const { text } = this;
    let end = this.at;
    for (let escaped = true; escaped; ) {
      end = text.indexOf('"', end + 1);
      escaped = false;
      for (let back = end - 1; text.charCodeAt(back) === BACKSLASH; back--) escaped = !escaped;
    }
    if (this.lineBreak !== -1 && this.lineBreak < this.at) this.lineBreak = text.indexOf('\n', this.at);
    if (this.lineBreak !== -1 && this.lineBreak < end) return false;
    this.at = end === -1 ? text.length : end + 1;
    return end !== -1;
  }
}

/** `undefined` unless the whole source is one JSON value. */
export function scan(source: string | Buffer): JsonSpan | undefined {
  const scanner = new JsonScanner(source);
  const root = scanner.value();
  return Number.isNaN(scanner.peek()) ? root : undefined;
}

/** For a value that is not text yet. `undefined` if JSON cannot hold it. */
export function spanOf(value: unknown): JsonSpan | undefined {
  try {
    return scan(JSON.stringify(value));
  } catch {
    return undefined;
  }
}
