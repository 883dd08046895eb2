/** Values keep their text as written, so that no number is rounded and no string is escaped anew. */
export type Json =
  | { type: 'plain'; raw: string }
  | { type: 'array'; raw: string; items: Json[] }
  | { type: 'object'; raw: string; fields: [key: string, value: Json][] };

const MAX_DEPTH = 64;
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/** Reads one value after another from a text that need not be all JSON. */
export class Scanner {
  /** After a failure, where the text stopped being JSON. */
  at = 0;
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  value(depth = 0): Json | undefined {
    const first = this.peek();
    const start = this.at;
    if (first !== '{' && first !== '[') {
      const raw = first === '"' ? this.string() : this.literal();
      return raw === undefined ? undefined : { type: 'plain', raw };
    }
    if (depth > MAX_DEPTH) return undefined;
    this.at++;
    const closer = first === '{' ? '}' : ']';
    const items: Json[] = [];
    const fields: [string, Json][] = [];
    for (let more = !this.take(closer); more; more = !this.take(closer)) {
      if (items.length + fields.length > 0 && !this.take(',')) return undefined;
      const key = first === '{' && this.peek() === '"' ? this.string() : undefined;
      if (first === '{' && (key === undefined || !this.take(':'))) return undefined;
      const value = this.value(depth + 1);
      if (!value) return undefined;
      if (key === undefined) items.push(value);
      else fields.push([key, value]);
    }
    const raw = this.text.slice(start, this.at);
    return first === '{' ? { type: 'object', raw, fields } : { type: 'array', raw, items };
  }

  private peek(): string | undefined {
    for (;;) {
      const code = this.text.charCodeAt(this.at);
      if (code !== 0x20 && code !== 0x0a && code !== 0x09 && code !== 0x0d) return this.text[this.at];
      this.at++;
    }
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private literal(): string | undefined {
    LITERAL.lastIndex = this.at;
    const raw = LITERAL.exec(this.text)?.[0];
    this.at += raw?.length ?? 0;
    return raw;
  }

  private string(): string | undefined {
    const { text, at: start } = this;
    for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
      let slashes = 0;
      while (text[end - 1 - slashes] === '\\') slashes++;
      if (slashes % 2 === 1) continue;
      const raw = text.slice(start, end + 1);
      if (raw.includes('\n')) return undefined;
      this.at = end + 1;
      return raw;
    }
    this.at = text.length;
    return undefined;
  }
}
