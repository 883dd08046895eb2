import { homedir } from 'node:os';
import { sep } from 'node:path';
import { styleText } from 'node:util';

export const WIDTH = 80;

/** Colours text for a terminal that wants colour, and leaves it alone otherwise. */
export function paint(
  style: Parameters<typeof styleText>[0],
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return styleText(style, text, { stream });
}

/** Text from outside may not move the cursor or start an escape sequence. */
export function printable(text: string): string {
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, '\uFFFD');
}

/** Breaks at spaces. `first` leads the first line, and the others are indented as far. */
export function wrap(text: string, first = ''): string[] {
  const lines: string[] = [];
  for (const paragraph of printable(text).split('\n')) {
    let line = '';
    for (const word of paragraph.split(' ')) {
      if (line !== '' && first.length + line.length + 1 + word.length > WIDTH) {
        lines.push(line);
        line = word;
      } else line = line === '' ? word : `${line} ${word}`;
    }
    lines.push(line);
  }
  return lines.map((line, at) => (at === 0 ? first : ' '.repeat(first.length)) + line);
}

/** Errors are not wrapped, so that a path in them can be copied and searched for. */
export function errorLines(message: string, next?: string): string[] {
  return [`${paint('red', 'Error:', process.stderr)} ${printable(message)}`, ...(next ? [printable(next)] : [])];
}

export function shortPath(path: string): string {
  return process.platform !== 'win32' && path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
}
