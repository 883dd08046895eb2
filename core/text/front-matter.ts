/** Editors leave spaces after the dashes, and any kind of line end. Libraries for this load a YAML parser, which hooks cannot afford. */
const FRONT_MATTER = /^---[ \t]*(?:\r\n?|\n)(?:(.*?)(?:\r\n?|\n))??---[ \t]*(?:\r\n?|\n|$)/s;

/** Splits Markdown into the text between its leading `---` lines, if it has them, and the rest. */
export function splitFrontMatter(text: string): { front?: string; body: string } {
  const match = FRONT_MATTER.exec(text);
  return match ? { front: withLineFeeds(match[1] ?? ''), body: text.slice(match[0].length) } : { body: text };
}

export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
