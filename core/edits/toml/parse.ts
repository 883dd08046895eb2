import { parse, TomlError } from 'smol-toml';
import { ToolkitError } from '../../errors.ts';
import { decodeText, exactText } from '../../text/decode.ts';
import { pastedFault } from '../../text/pasted.ts';

export function parseToml(text: string, path: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const problem = cause.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new ToolkitError(`${path}:${cause.line}: not valid TOML: ${problem}.`, {
      next: pastedFault(text, cause.line) ?? 'Correct that line.',
      cause,
    });
  }
}

/** A TOML file of ours. Another encoding is harmless in a comment, and refused where it would change a value. */
export function readToml(bytes: Buffer, path: string): Record<string, unknown> {
  const text = decodeText(bytes);
  const table = parseToml(text, path);
  return text.includes('\uFFFD') && JSON.stringify(table).includes('\uFFFD')
    ? parseToml(exactText(bytes, path), path)
    : table;
}
