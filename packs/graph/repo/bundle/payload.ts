import { join } from 'node:path';
import * as v from 'valibot';
import { ToolkitError } from '../../../../core/errors.ts';
import { type PackPlan, planPack } from '../../../../core/kernel/pack-plan.ts';
import { counted, grouped } from '../../../../core/kernel/text.ts';
import { sum } from '../../../../core/sum.ts';
import { redact } from '../../../../core/text/secrets/redact.ts';
import { loadTokenCounter } from '../../../../core/tokens/count.ts';
import { byPath } from '../../files/order.ts';
import { withoutSecrets } from '../../files/secrets.ts';
import type { GitHistory } from '../git/history.ts';
import type { Scan, Visitor } from '../inventory/scan.ts';
import { checked, positive, type RepoJob, type RepoOptions } from '../options.ts';
import { PAYLOAD_OPENING } from '../output/marks.ts';
import { nameText } from '../output/names.ts';
import type { BundleOmission, BundleSelection } from '../receipts/bundle.ts';
import type { Warning } from '../receipts/common.ts';
import type { InventoryFile } from '../receipts/inventory.ts';
import { basePriorityOf, Relevance } from './priority.ts';
import { type BundleItem, reducerFor } from './reduce.ts';
import { wholeCost, wholeSection } from './sections.ts';

export interface PayloadOptions extends RepoOptions {
  /** Tokens for the whole payload, headers included. */
  budget: number;
  /** What the reader has to do, in plain words. Files that it is likely to need come first. */
  task?: string;
  /** Keeps a file out, with the reason `denied`. */
  isDenied?: (absolutePath: string) => boolean;
}

export interface PlannedPayload {
  text: string;
  used: number;
  selection: BundleSelection;
  warnings: Warning[];
}

/** Any match with the task outranks the base priority, which then breaks near ties. */
const RELEVANCE = 200;

/** The one plan behind `context` and `handoff`. Let `visit` see the scan, and then ask for the payload. */
export class PayloadPlanner {
  readonly budget: number;
  private readonly job: RepoJob;
  private readonly task: string | undefined;
  private readonly isDenied: PayloadOptions['isDenied'];
  private readonly relevance: Relevance | undefined;
  private readonly candidates: { file: InventoryFile; cost: number }[] = [];
  /** Files in which nothing had to be hidden. They are not searched for secrets again. */
  private readonly clean = new Set<string>();
  private readonly withheld: BundleOmission[] = [];

  constructor(job: RepoJob, options: PayloadOptions) {
    const { budget, task } = checked(options, { budget: positive, task: v.optional(v.pipe(v.string(), v.trim())) });
    this.job = job;
    this.budget = budget;
    this.task = task || undefined;
    this.isDenied = options.isDenied;
    this.relevance = task ? new Relevance(task) : undefined;
  }

  readonly visit: Visitor = async (file, whole = '') => {
    const reason = this.reasonToWithhold(file, whole);
    if (reason) return void this.withheld.push({ path: file.path, reason });
    const count = await loadTokenCounter(this.job.encoding);
    const text = withoutSecrets(file.path, whole);
    if (text === whole) this.clean.add(file.path);
    const tokens = text === whole ? (file.tokens ?? 0) : count(text);
    this.candidates.push({ file, cost: wholeCost(file.path, text, tokens, count) });
    this.relevance?.add(file, text);
  };

  async payload(whole: Scan, history: GitHistory | undefined): Promise<PlannedPayload> {
    const textOf = (path: string): string =>
      this.clean.has(path) ? whole.textOf(path) : withoutSecrets(path, whole.textOf(path));
    const scanned: Scan = { ...whole, textOf };
    const { job, budget, task } = this;
    const count = await loadTokenCounter(job.encoding);
    const relevance = this.relevance?.scores();
    const items = this.candidates.map(({ file, cost }): BundleItem => {
      const priority = RELEVANCE * (relevance?.get(file.path) ?? 0) + basePriorityOf(file, history);
      return { id: '', source: file.path, priority, cost, file };
    });
    const costOfOpening = (selected: readonly BundleItem[]): number => count(this.opening(shareOf(selected, scanned)));
    const fitsWhole = sum(items, ({ cost }) => cost) + costOfOpening(items) <= budget;
    const reducer = fitsWhole || !job.vendored ? undefined : await reducerFor(items, scanned, count, job.vendored);

    // The opening tells what was chosen, so its cost is known only afterwards.
    let plan: PackPlan<BundleItem>;
    let reserved = costOfOpening(fitsWhole ? items : []);
    for (; ; reserved++) {
      plan = planPack(items, { budget: budget - reserved, reduce: reducer?.() });
      if (costOfOpening(plan.selected) <= reserved) break;
    }
    if (reserved > budget || (items.length > 0 && plan.selected.length === 0))
      throw this.tooSmall(items, costOfOpening);

    const share = shareOf(plan.selected, scanned);
    const sections = plan.selected.map(
      ({ source, signatures }) => signatures ?? wholeSection(source, scanned.textOf(source)),
    );
    const omitted = plan.omitted.flatMap(({ item, reason }): BundleOmission[] =>
      reason === 'reduced'
        ? []
        : [{ path: item.source, reason: reason === 'too-large' ? 'larger-than-budget' : 'over-budget' }],
    );
    const isUnmatched = relevance !== undefined && ![...relevance.values()].some((score) => score > 0);
    return {
      text: this.opening(share) + sections.join(''),
      used: costOfOpening(plan.selected) + plan.used,
      warnings: isUnmatched ? [{ code: 'task-unmatched', message: 'No file shares a word with the task.' }] : [],
      selection: {
        scope: job.scope,
        ...(task && { task: redact(task) }),
        share,
        included: plan.selected.map(({ source, cost, signatures }) => ({
          path: source,
          form: signatures ? 'signatures' : 'whole',
          tokens: cost,
        })),
        excluded: [...scanned.excluded, ...this.withheld, ...omitted].sort(byPath),
        ...(history && { history: history.window }),
      },
    };
  }

  private reasonToWithhold({ path, flag, kind }: InventoryFile, text: string): BundleOmission['reason'] | undefined {
    if (flag) return flag;
    if (this.isDenied?.(join(this.job.root, path))) return 'denied';
    return kind === 'generated' ? kind : /\S/.test(text) ? undefined : 'empty';
  }

  private opening({ files, whole, signatures, tokens }: BundleSelection['share']): string {
    const { include, exclude } = this.job.scope;
    const subject = include.length + exclude.length > 0 ? 'the chosen part of the repository' : 'the repository';
    const percent = (Math.floor(Math.round(tokens * 1e4) / 10) / 10).toFixed(1);
    const held = `${grouped(whole)} of ${counted(files, 'file')} whole, and ${grouped(signatures)} as signatures`;
    return `${PAYLOAD_OPENING}${percent}% of ${subject} by tokens: ${held}.\n`;
  }

  private tooSmall(
    items: readonly BundleItem[],
    costOfOpening: (selected: readonly BundleItem[]) => number,
  ): ToolkitError {
    const smallest = items.toSorted((a, b) => a.cost - b.cost).slice(0, 1);
    const least = costOfOpening(smallest) + sum(smallest, ({ cost }) => cost);
    const what = smallest[0]
      ? `any file. The smallest, ${nameText(smallest[0].source)}, takes`
      : 'the opening line, which takes';
    return new ToolkitError(`A budget of ${counted(this.budget, 'token')} is too small for ${what} ${least} in all.`, {
      next: `Give a budget of at least ${least}.`,
    });
  }
}

/** Rounded down, so that nearly all is never said to be all. */
function shareOf(selected: readonly BundleItem[], { files }: Scan): BundleSelection['share'] {
  const whole = selected.filter(({ signatures }) => signatures === undefined);
  const tokens = sum(whole, ({ file }) => file.tokens) / (sum(files, (file) => file.tokens) || 1);
  return {
    files: files.length,
    whole: whole.length,
    signatures: selected.length - whole.length,
    tokens: Math.floor(tokens * 1e4) / 1e4,
  };
}
