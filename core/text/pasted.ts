/** What a parser's message would not show: another encoding, or traces of a chat, a web page or a word processor. */
const TRACES: readonly [RegExp, string][] = [
  [/\0/, 'It holds zero bytes, as UTF-16 does without a byte order mark: save the file as UTF-8.'],
  [/\uFFFD/, 'It holds bytes that are not UTF-8: save the file as UTF-8.'],
  [/^\s*```/, 'It is a Markdown fence, which was copied with the text: remove it.'],
  [/\r(?!$)/, 'Its lines end in a carriage return alone: save the file with LF or CRLF line ends.'],
  [/[\u00A0\u2000-\u200B\u202F\u3000\uFEFF]/, 'It holds a no-break or invisible space: type a plain one.'],
  [/[\u2018\u2019\u201C\u201D]/, 'It holds curly quotes: type straight ones.'],
];

/** Why a line that looks right may not parse. `line` counts from 1. */
export function pastedFault(text: string, line: number): string | undefined {
  const content = text.split('\n', line)[line - 1] ?? '';
  return TRACES.find(([trace]) => trace.test(content))?.[1];
}
