import { patch, stringify } from '@decimalturn/toml-patch';
import { decodeText, readIfPresent } from '../files/read.ts';
import { replaceFile } from '../files/replace.ts';
import { isTable } from './config.ts';
import { parseToml } from './toml.ts';

/** Sets keys in a TOML file, keeping its comments and layout. */
export function writeSettings(path: string, values: Readonly<Record<string, unknown>>): void {
  const bytes = readIfPresent(path);
  const text = bytes ? decodeText(bytes) : '';
  const root = structuredClone(parseToml(text, path));
  for (const [key, value] of Object.entries(values)) setIn(root, key.split('.'), value);
  const updated = Object.keys(parseToml(text, path)).length > 0 ? patch(text, root) : appendTo(text, stringify(root));
  parseToml(updated, path);
  if (updated !== text) replaceFile(path, updated, { concurrent: true });
}

function appendTo(comments: string, body: string): string {
  return comments === '' || comments.endsWith('\n') ? comments + body : `${comments}\n${body}`;
}

function setIn(table: Record<string, unknown>, [name = '', ...rest]: string[], value: unknown): void {
  if (rest.length === 0) {
    table[name] = value;
    return;
  }
  const existing = table[name];
  const child = isTable(existing) ? existing : {};
  table[name] = child;
  setIn(child, rest, value);
}
