export const CSV_COLUMNS = [
  'path',
  'language',
  'kind',
  'module',
  'code',
  'comment',
  'blank',
  'bytes',
  'tokens',
  'flag',
] as const;

export const PAYLOAD_OPENING = 'This payload holds ';

/** A CI job can find its earlier comment by this line. */
export function markdownMark(command: string): string {
  return `<!-- toolkit repo ${command} -->`;
}

const MARK = new RegExp(
  `^(?:${[
    String.raw`\{\s*"schemaVersion": ?\d+,\s*(?:"receipt":|"path":.*,"language":)`,
    markdownMark(String.raw`\w+`),
    String.raw`${PAYLOAD_OPENING}[\d.]+% of `,
    CSV_COLUMNS.join(','),
  ].join('|')})`,
);

/** Whether these commands wrote the text. It is then not source, and may be replaced. */
export function isReceipt(text: string): boolean {
  return MARK.test(text.slice(0, 5000));
}

export function jsonText(receipt: object): string {
  return `${JSON.stringify(receipt, null, 2)}\n`;
}
