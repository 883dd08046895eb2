// Reads Python's literals and calls, of which JSON is nearly a subset. Nothing is evaluated.

const SPACE = /\s*/y;
const NAME = /[\p{L}_][\p{L}\p{N}_.-]*/uy;
const NUMBER = /[-+]?(?:\d[\d_]*\.?[\d_]*|\.\d+)(?:[eE][-+]?\d+)?/y;
const QUOTE = /[rR]?(?:"""|'''|"|')/y;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([0-7]{1,3})|([\s\S]))/g;
const ESCAPED: Readonly<Record<string, string>> = {
  ...{ n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', v: '\v', a: '\x07', '\n': '' },
  ...{ '\\': '\\', '/': '/', '"': '"', "'": "'" },
};
const WORDS = new Map<string, unknown>(
  Object.entries({ True: true, False: false, None: null, true: true, false: false, null: null }),
);
const MAX_DEPTH = 100;

export class LiteralReader {
  at: number;
  private readonly text: string;

  constructor(text: string, at: number) {
    this.text = text;
    this.at = at;
  }

  /** Passes over `token` if it comes next. */
  takes(token: string): boolean {
    const comes = this.sees(token);
    if (comes) this.at += token.length;
    return comes;
  }

  sees(token: string): boolean {
    this.match(SPACE);
    return this.text.startsWith(token, this.at);
  }

  get hasEnded(): boolean {
    this.match(SPACE);
    return this.at >= this.text.length;
  }

  /** `name(a=1, b="x")`. */
  call(): { name: string; input: object } {
    const name = this.name();
    this.expect('(');
    const entries = this.listUntil(')', () => {
      const key = this.name();
      this.expect('=');
      return [key, this.value()] as const;
    });
    return { name, input: Object.fromEntries(entries) };
  }

  value(depth = 0): unknown {
    if (depth > MAX_DEPTH) this.fail('less nesting');
    const inner = (): unknown => this.value(depth + 1);
    if (this.takes('[')) return this.listUntil(']', inner);
    if (this.takes('(')) return this.listUntil(')', inner);
    if (this.takes('{')) {
      const entry = (): [string, unknown] => {
        const key = String(inner());
        this.expect(':');
        return [key, inner()];
      };
      return Object.fromEntries(this.listUntil('}', entry));
    }
    const opening = this.match(QUOTE);
    if (opening) return this.string(opening);
    const number = this.match(NUMBER);
    if (number) return Number(number.replaceAll('_', ''));
    const word = this.match(NAME) ?? '';
    this.at -= WORDS.has(word) ? 0 : word.length;
    return WORDS.has(word) ? WORDS.get(word) : this.fail('a value');
  }

  /** A comma may follow the last item. */
  listUntil<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.takes(close)) {
      items.push(item());
      if (!this.takes(',') && !this.sees(close)) this.fail(`"," or "${close}"`);
    }
    return items;
  }

  fail(expected: string): never {
    const found = this.text.slice(this.at, this.at + 20).toWellFormed();
    throw new SyntaxError(`expected ${expected}, and found ${found ? JSON.stringify(found) : 'the end of the text'}`);
  }

  private name(): string {
    this.match(SPACE);
    return this.match(NAME) ?? this.fail('a name');
  }

  private expect(token: string): void {
    if (!this.takes(token)) this.fail(`"${token}"`);
  }

  private string(opening: string): string {
    const quote = opening.replace(/^r/i, '');
    const start = this.at;
    while (!this.text.startsWith(quote, this.at)) {
      if (this.at >= this.text.length) this.fail(`a closing ${quote}`);
      this.at += this.text[this.at] === '\\' ? 2 : 1;
    }
    const raw = this.text.slice(start, this.at);
    this.at += quote.length;
    if (quote !== opening) return raw;
    return raw.replaceAll(ESCAPE, (whole, x?: string, u?: string, wide?: string, octal?: string, other?: string) => {
      if (other !== undefined) return ESCAPED[other] ?? whole;
      return String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number.parseInt(x ?? u ?? wide ?? '', 16));
    });
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }
}
