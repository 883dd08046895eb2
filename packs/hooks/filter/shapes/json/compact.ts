import type { Omitted } from '../../filter.ts';
import { withoutMarkup } from '../markup.ts';
import type { Json } from './scan.ts';

type Field = [key: string, value: Json];

const LINK_KEY = /^"(?:\w*_url|url|href|self|\w*Url)"$/;
const PLUMBING_KEY = /^"(?:_links|node_id|gravatar_id|avatar_url|avatarUrls?|selfLink|managedFields)"$/;
const API_LINK = /^"https?:\/\/(?:api\.|[^/"]+\/(?:api|rest)\/)/;
const EMPTY = /^(?:null|""|\[\]|\{\})$/;
const OUTCOME_KEY = /^"(?:id|number|html_url|web_url|name|title|path|ref|sha|state|status|merged|message|errors?)"$/;
/** A smaller object was probably picked field by field, and each field is an answer. */
const MANY_FIELDS = 10;
const LONG_VALUE = 40;
const SAME = '"[same as above]"';

/** Such as reactions, when nobody has reacted. */
function isAllZero(value: Json): boolean {
  if (value.type !== 'object' || value.fields.length < 6) return false;
  return value.fields.every(([key, { raw }]) => raw === '0' || LINK_KEY.test(key));
}

/** Writes documents without padding and plumbing. What is left is still JSON. */
export class Compactor {
  readonly omitted: Omitted = {};
  /** The last value at each path. */
  private readonly above = new Map<string, string>();
  private readonly isReceipt: boolean;

  /** A receipt answers a write. It repeats what was sent, and the news in it is where that went. */
  constructor({ isReceipt }: { isReceipt: boolean }) {
    this.isReceipt = isReceipt;
  }

  write(value: Json, path = '', depth = 0): string {
    if (value.type === 'plain') return value.raw;
    if (value.type === 'array') {
      const items = value.items.map((item) => this.write(item, path, depth + 1));
      // One record a line, so that a cut or `expand --grep` takes whole records.
      return `[${items.join(depth < 2 && (items[0]?.length ?? 0) > 2 * LONG_VALUE ? ',\n' : ',')}]`;
    }
    const fields = this.worthKeeping(value.fields, path, depth);
    this.count('API field', value.fields.length - fields.length);
    return `{${fields.map(([key, field]) => `${key}:${this.field(key, field, path + key, depth + 1)}`).join(',')}}`;
  }

  count(noun: string, by = 1): void {
    if (by > 0) this.omitted[noun] = (this.omitted[noun] ?? 0) + by;
  }

  /** Only an API's whole record, known by its links and internal ids, loses fields. */
  private worthKeeping(fields: Field[], path: string, depth: number): Field[] {
    if (fields.length < MANY_FIELDS || !fields.some(([key]) => PLUMBING_KEY.test(key))) return fields;
    if (this.isReceipt && depth === 0) return fields.filter(([key]) => OUTCOME_KEY.test(key));
    const has = (name: string): boolean => fields.some(([key]) => key === name);
    if (path !== '' && has('"login"')) return fields.filter(([key]) => key === '"login"' || key === '"id"');
    const hasPage = has('"html_url"');
    return fields.filter(([key, value]) => {
      const isApiLink = LINK_KEY.test(key) && API_LINK.test(value.raw) && (hasPage || key !== '"url"');
      return !(isApiLink || PLUMBING_KEY.test(key) || EMPTY.test(value.raw) || isAllZero(value));
    });
  }

  private field(key: string, value: Json, path: string, depth: number): string {
    const repeats = value.raw.length >= LONG_VALUE && this.above.get(path) === value.raw;
    this.above.set(path, value.raw);
    if (repeats) {
      this.count('repeated value');
      return SAME;
    }
    return key === '"body"' && value.raw.startsWith('"') ? this.markdown(value.raw) : this.write(value, path, depth);
  }

  private markdown(raw: string): string {
    if (!/<[!a]|\\u003c/.test(raw)) return raw;
    try {
      const { lines, count } = withoutMarkup((JSON.parse(raw) as string).split('\n'));
      this.count('markup line', count);
      return count > 0 ? JSON.stringify(lines.join('\n')) : raw;
    } catch {
      // The scanner lets a bad escape through.
      return raw;
    }
  }
}
