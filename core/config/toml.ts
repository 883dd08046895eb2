import { parse, TomlError } from 'smol-toml';
import { ToolkitError } from '../errors.ts';

export function parseToml(text: string, path: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const problem = cause.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new ToolkitError(`${path}:${cause.line}: not valid TOML: ${problem}.`, { next: 'Correct that line.', cause });
  }
}
