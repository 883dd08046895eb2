import { ToolkitError } from '../../../../core/errors.ts';
import { type PlanItem, planPack } from '../../../../core/kernel/pack-plan.ts';
import { counted } from '../../../../core/kernel/text.ts';
import type { TokenCounter } from '../../../../core/tokens/count.ts';
import { byPath } from '../../files/order.ts';
import { groupsOf, totalsOf } from '../inventory/scan.ts';
import type { Risk } from '../receipts/analysis.ts';
import type { Intelligence } from '../receipts/bundle.ts';
import type { Warning } from '../receipts/common.ts';
import type { InventoryFile } from '../receipts/inventory.ts';

type Part = keyof Intelligence['leftOut'];

/** The most entries of each part, whatever the budget: the full lists are in the map and in `analyze`. */
const CAPS: Record<Part, number> = { languages: 10, risks: 20, tree: 200 };
const MAX_DEPTH = 4;

/** The summary of a handoff, as data and as the text that is counted. Warnings are never left out. */
export function summarize(
  files: readonly InventoryFile[],
  risks: readonly Risk[],
  warnings: Warning[],
  budget: number,
  count: TokenCounter,
): { intelligence: Intelligence; text: string; used: number } {
  const all = {
    languages: groupsOf(files, 'language').map(({ name, files: members, code }) => ({ name, files: members, code })),
    risks: risks.map(({ path, score, reasons }) => ({ path, score, reasons: reasons.map(({ text }) => text) })),
    tree: foldersOf(files),
  };
  // The parts advance together, each through its own cap.
  const items = (Object.keys(CAPS) as Part[]).flatMap((part) =>
    all[part].slice(0, CAPS[part]).map((entry, at): PlanItem & { at: number } => ({
      source: part,
      id: String(at),
      at,
      priority: -at / Math.sqrt(CAPS[part]),
      cost: count(JSON.stringify(entry)),
    })),
  );
  const totals = totalsOf(files);
  const within = (room: number) => {
    // Each part is the start of its list, so a folder never comes without its parent.
    const { selected } = planPack(items, {
      budget: room,
      isCovered: ({ source, at }, chosen) => at > chosen.filter((each) => each.source === source).length,
    });
    const taken = (part: Part): number => selected.filter(({ source }) => source === part).length;
    const left = (part: Part): number => all[part].length - taken(part);
    const intelligence: Intelligence = {
      schemaVersion: 1,
      receipt: 'handoff-intelligence',
      warnings,
      totals,
      languages: all.languages.slice(0, taken('languages')),
      tree: all.tree.slice(0, taken('tree')).sort(byPath),
      risks: all.risks.slice(0, taken('risks')),
      leftOut: { languages: left('languages'), tree: left('tree'), risks: left('risks') },
    };
    const text = `${JSON.stringify(intelligence)}\n`;
    return { intelligence, text, used: count(text) };
  };

  const { used: least } = within(0);
  if (least > budget) {
    throw new ToolkitError(
      `A summary budget of ${counted(budget, 'token')} is too small for the totals and warnings.`,
      {
        next: `Give a summary budget of at least ${least}.`,
      },
    );
  }
  // A token can span two entries, so their costs are estimates, and the whole text is counted again.
  for (let room = budget - least; ; ) {
    const summary = within(room);
    if (summary.used <= budget) return summary;
    room -= summary.used - budget;
  }
}

/** The top level first, and then by code, so that a parent comes before its children. */
function foldersOf(files: readonly InventoryFile[]): Intelligence['tree'] {
  const folders = new Map<string, Intelligence['tree'][number]>();
  for (const file of files) {
    const names = file.path.split('/').slice(0, -1).slice(0, MAX_DEPTH);
    for (const depth of names.keys()) {
      const path = `${names.slice(0, depth + 1).join('/')}/`;
      const { files: members = 0, code = 0 } = folders.get(path) ?? {};
      folders.set(path, { path, files: members + 1, code: code + (file.code ?? 0) });
    }
  }
  const isTop = ({ path }: { path: string }): number => Number(path.indexOf('/') === path.length - 1);
  return [...folders.values()].sort((a, b) => isTop(b) - isTop(a) || b.code - a.code || byPath(a, b));
}
