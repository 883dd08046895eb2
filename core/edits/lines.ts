import type { Doc, Edit, FileFormat } from './edit.ts';
import { addLines, lastLineEnd, removeLines } from './text.ts';

function offsetOf({ text }: Doc, { value }: Edit): number | undefined {
  return [...text.matchAll(/^[^\r\n]+/gm)].findLast(([line]) => line === value)?.index;
}

/** A list with one entry on each line, such as git's ignore files. The edit's value is the line. */
export const linesFormat: FileFormat = {
  blank: '',
  parse: (doc) => doc.text.split(/\r?\n/),
  holds: (doc, edit) => offsetOf(doc, edit) !== undefined,
  apply: ({ text }, { value }) => ({ text: addLines(text, lastLineEnd(text), [String(value)]), scaffold: [] }),
  undo(doc, edit) {
    const at = offsetOf(doc, edit);
    return at === undefined ? doc.text : removeLines(doc.text, at, at);
  },
  dismantle: (doc) => doc.text,
};
