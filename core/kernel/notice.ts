const NOTICE_ID = /\[toolkit: [^\n]*\bexpand ([0-9a-f]{10,64})\]/;

/** Ends every shortened result: what is missing, and the handle that brings it back. */
export function withNotice(text: string, omitted: string, id: string): string {
  const gap = text === '' || text.endsWith('\n') ? '' : '\n';
  return `${text}${gap}[toolkit: left out ${omitted}. Original: expand ${id}]`;
}

export function noticeIdIn(text: string): string | undefined {
  return NOTICE_ID.exec(text)?.[1];
}
