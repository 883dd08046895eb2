// An edit has to quote its file exactly, so a model that has lost the text of a file under edit must read it again.
import { sum } from '../../../core/sum.ts';
import { LIMITS } from './limits.ts';
import { isPointer } from './pointers.ts';
import { type Exchange, exchangeBytes, stringsIn } from './rounds.ts';

/** A shorter line, such as `return nil, err`, could be from any file. */
const TELLING_LINE_LENGTH = 30;
const LINES_TRIED = 8;
/** How many calls before an edit its source is looked for. */
const LOOK_BACK = 100;

/**
 * For each recent edit, the result that showed the model its file, and every edit of that file since. Without those
 * edits, the old text would pass for the present one.
 */
export function filesUnderEdit(
  exchanges: readonly Exchange[],
  staying: ReadonlySet<Exchange>,
  budget: number,
): Set<Exchange> {
  const done = exchanges.filter((exchange) => exchange.result?.failed === false && !isPointer(exchange));
  const kept = new Set<Exchange>();
  let left = budget;
  for (const edit of done.slice(-LIMITS.recentCalls).filter(isEdit).reverse()) {
    const editAt = done.lastIndexOf(edit);
    const source = done.slice(Math.max(0, editAt - LOOK_BACK), editAt).findLast(showsFileOf(edit));
    if (!source) continue;
    const since = done.slice(done.lastIndexOf(source) + 1);
    const group = [source, ...since.filter((later) => isEdit(later) && later.call.subject === edit.call.subject)];
    const added = group.filter((exchange) => !staying.has(exchange) && !kept.has(exchange));
    const bytes = sum(added, exchangeBytes);
    if (bytes > left) continue;
    left -= bytes;
    for (const exchange of added) kept.add(exchange);
  }
  return kept;
}

function isEdit({ call }: Exchange): boolean {
  return call.kind === 'edit';
}

/** A file is shown by a read of its path, or by any command that printed a line which the edit quotes. */
function showsFileOf({ call: edit }: Exchange): (earlier: Exchange) => boolean {
  const lines = stringsIn(edit.input)
    .flatMap((text) => text.split('\n', 5 * LINES_TRIED))
    .map((line) => line.trim())
    .filter((line) => line.length >= TELLING_LINE_LENGTH && !/^\S*[/\\]\S*$/.test(line))
    .slice(0, LINES_TRIED);
  return ({ call, result }) =>
    call.kind !== 'edit' &&
    ((call.kind === 'read' && call.subject === edit.subject) || lines.some((line) => result?.text.includes(line)));
}
