import { counted, grouped } from '../../../core/kernel/text.ts';
import { sizeText } from '../../../core/text/words.ts';
import type { CallRow, Side, Sides } from '../data/calls.ts';
import type { Feed } from '../data/feed.ts';
import { beside, dim, halfOf, paragraph, type ScreenLine, type Size, span } from '../draw/line.ts';
import { Scroll } from '../draw/scroll.ts';
import { placeholderLines } from './tab.ts';

const PAN_CELLS = 16;
const VIEWS = [['original', 'given'], ['original'], ['given']] as const;
const LOOKS = {
  original: { title: 'Original', mark: '-', tone: 'bad' },
  given: { title: 'The model got', mark: '+', tone: 'good' },
} as const;

/** The original beside what the model got. A line that only one side has is marked. */
export function comparisonView(feed: Feed): {
  press(key: string): void;
  draw(call: CallRow, size: Size): ScreenLine[];
} {
  let scroll = new Scroll();
  let shownId: number | undefined;
  let pan = 0;
  let view = 0;

  function press(key: string): void {
    if (key === 'left' || key === 'right') pan = Math.max(0, pan + (key === 'left' ? -PAN_CELLS : PAN_CELLS));
    if (key === 's') view = (view + 1) % VIEWS.length;
    scroll.press(key === 'space' ? 'page-down' : key);
  }

  function draw(call: CallRow, { width, height }: Size): ScreenLine[] {
    if (call.id !== shownId) [shownId, scroll, pan] = [call.id, new Scroll(), 0];
    const answer = feed.read('sides', { id: call.id, at: call.at });
    const sides = answer.output;
    if (!sides) return answer.error ? placeholderLines(answer, '', width) : [];
    if (!sides.original && !sides.given) return paragraph(whyAbsent(call), width, 'dim');

    const names = VIEWS[view] ?? VIEWS[0];
    // One more row, for the note below a text that is too long to show.
    const longest = Math.max(...names.map((name) => rowsIn(sides[name])));
    const rows = scroll.window([...Array(longest).keys()], height - 1);
    const [left = [], right] = names.map((name) =>
      column(call, sides, name, rows, names.length > 1 ? halfOf(width) : width),
    );
    return right ? beside(left, right, width, dim(' │ ')) : left;
  }

  function column(
    call: CallRow,
    sides: Sides,
    name: keyof Sides,
    rows: readonly number[],
    width: number,
  ): ScreenLine[] {
    const { title, mark, tone } = LOOKS[name];
    const side = sides[name];
    const absence = call.type === 'tool-result' || call.archiveId ? 'It was not kept.' : 'There was none.';
    if (!side) return [[span(title, 'strong')], ...paragraph(absence, width, 'dim')];
    const { lines, totalLines, bytes } = side;
    const digits = String(lines.length).length;
    // A shorter side stops at its end, where its notice is, while the other scrolls on.
    const back = Math.max(0, (rows.at(-1) ?? 0) + 1 - Math.max(rowsIn(side), rows.length));
    const body = rows.map((row): ScreenLine => {
      const at = row - back;
      const line = lines[at];
      if (!line) return at < rowsIn(side) ? [span(restOf(call, totalLines - lines.length), 'warn')] : [];
      const text = span([...line.text].slice(pan).join(''));
      return [dim(String(at + 1).padStart(digits)), span(line.isOnlyHere ? `${mark} ` : '  ', tone), text];
    });
    return [[span(title, 'strong'), dim(`  ${counted(totalLines, 'line')}, ${sizeText(bytes)}`)], ...body];
  }

  return { press, draw };
}

function rowsIn(side: Side | undefined): number {
  return side ? Math.min(side.totalLines, side.lines.length + 1) : 0;
}

function restOf({ archiveId }: CallRow, lines: number): string {
  return `${grouped(lines)} more${archiveId ? `: expand ${archiveId}` : ' lines'}`;
}

function whyAbsent({ archiveId, type, steps }: CallRow): string {
  const keep = 'With trace.keep = "inputs", it would be.';
  if (archiveId) return `Its text has expired from the archive, where it was ${archiveId}.`;
  if (steps.some(({ action }) => action === 'inject' || action === 'refuse'))
    return `The text that was added was not kept. ${keep}`;
  return type === 'tool-result' ? `The model got this result unchanged, and it was not kept. ${keep}` : '';
}
