import { isUtf8 } from 'node:buffer';
import { ToolkitError } from '../errors.ts';
import type { Doc, Edit, FileFormat } from './edit.ts';
import { jsonFormat } from './json/format.ts';
import { linesFormat } from './lines.ts';
import { tomlFormat } from './toml/format.ts';
import { wholeFileFormat } from './whole-file.ts';

export const formats: Readonly<Record<Edit['format'], FileFormat>> = {
  json: jsonFormat(false),
  jsonc: jsonFormat(true),
  toml: tomlFormat,
  lines: linesFormat,
  file: wholeFileFormat,
};

export const BOM = '\uFEFF';

/** A host file's text. Bytes that would not survive an edit are refused. */
export function textOfHostFile(path: string, bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  const lines = bytes.toString().split('\n');
  const line = lines.findIndex((text) => /[\uFFFD\0]/.test(text)) + 1;
  throw new ToolkitError(`${path}:${line}: not UTF-8 text.`, { next: 'Save it as UTF-8.' });
}

/** A missing or empty file reads as the format's blank. */
export function docOf(path: string, content: string | undefined, format: FileFormat): Doc {
  const text = content?.startsWith(BOM) ? content.slice(1) : content;
  return { path, text: text?.trim() ? text : format.blank };
}
