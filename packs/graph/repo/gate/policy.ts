import * as v from 'valibot';
import { didYouMean, nearest } from '../../../../core/text/nearest.ts';
import { strictTable } from '../../../../core/text/validate.ts';
import { level } from '../receipts/gate.ts';
import { METRICS, type MetricName } from './metrics.ts';

const NAMES = Object.keys(METRICS) as MetricName[];

const figure = v.pipe(v.number(), v.minValue(0), v.finite());
const globs = v.optional(v.array(v.pipe(v.string(), v.nonEmpty('a glob cannot be empty'), v.normalize())));

const shared = {
  id: v.optional(v.pipe(v.string(), v.regex(/^[\w.-]+$/, 'expected letters, digits, ".", "-" and "_"'))),
  metric: v.picklist(
    NAMES,
    ({ input, received }) =>
      `${received} is no metric. ${didYouMean(nearest(String(input), NAMES)).trim() || `They are ${NAMES.join(', ')}.`}`,
  ),
  level: v.optional(level, 'error'),
  allow_missing: v.optional(v.boolean(), false),
  include: globs,
  exclude: globs,
};

const rule = strictTable({ ...shared, max: v.optional(figure), min: v.optional(figure) });
const ratchet = strictTable({ ...shared, tolerance: v.optional(figure, 0), tolerance_percent: v.optional(figure, 0) });

export const PolicySchema = strictTable({
  $schema: v.optional(v.string()),
  schemaVersion: v.optional(v.literal(1, 'this toolkit reads version 1')),
  rule: v.optional(v.array(rule, 'expected a list: in TOML, write [[rule]]'), []),
  ratchet: v.optional(v.array(ratchet, 'expected a list: in TOML, write [[ratchet]]'), []),
});

export type PolicyInput = v.InferInput<typeof PolicySchema>;
export type GatePolicy = v.InferOutput<typeof PolicySchema>;
export type GateRule = GatePolicy['rule'][number];
export type Ratchet = GatePolicy['ratchet'][number];

/** With a baseline and no policy: what gets worse by neglect, and not by growth. */
export const DEFAULT_POLICY: PolicyInput = {
  ratchet: [{ metric: 'secrets' }, { metric: 'max_complexity' }, { metric: 'complex_functions' }],
};

export function idOf(entry: GateRule | Ratchet): string {
  return entry.id ?? ('tolerance' in entry ? `ratchet.${entry.metric}` : entry.metric);
}

/** What is wrong with a policy whose every field is well formed. */
export function flawIn({ rule: rules, ratchet: ratchets }: GatePolicy): string | undefined {
  const all = [...rules, ...ratchets];
  if (all.length === 0) return 'it has no rule and no ratchet, so it would pass anything';
  const ids = all.map(idOf);
  const flaws: [GateRule | Ratchet | undefined, string][] = [
    [all.find((_, at) => ids.indexOf(ids[at] as string) < at), 'is there twice. Give each an id of its own'],
    [rules.find(({ min, max }) => min === undefined && max === undefined), 'has neither max nor min'],
    [rules.find(({ min = 0, max = min }) => min > max), 'has a min above its max'],
    [
      ratchets.find(({ metric }) => METRICS[metric].of === 'function'),
      'ratchets functions, which a baseline does not keep. Use file.max_complexity',
    ],
    [
      all.find(({ metric, include, exclude }) => METRICS[metric].of === 'repository' && (include || exclude)),
      'has include or exclude, which apply only to the metrics of files and functions',
    ],
  ];
  const [entry, flaw] = flaws.find(([found]) => found) ?? [];
  return entry && `${idOf(entry)} ${flaw}`;
}
