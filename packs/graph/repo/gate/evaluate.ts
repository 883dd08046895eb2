import { scopeOf } from '../../answers/scope.ts';
import { CAUSES } from '../capabilities.ts';
import { rounded } from '../figures.ts';
import { nameText } from '../output/names.ts';
import type { Baseline, Check, GateFinding } from '../receipts/gate.ts';
import { METRICS, type MetricInputs, type MetricValue } from './metrics.ts';
import { type GateRule, idOf, type Ratchet } from './policy.ts';

export interface RuleResult {
  check: Check;
  findings: GateFinding[];
}

/** The result for one value: `says` ends the sentence that starts with the metric's name. */
type Outcome = 'fine' | 'new' | (Pick<GateFinding, 'type' | 'limit' | 'baseline'> & { says: string });

export function evaluateRule(rule: GateRule, inputs: MetricInputs, root: string): RuleResult {
  const { max, min } = rule;
  return evaluate(rule, inputs, root, (value) => {
    if (max !== undefined && value > max)
      return { type: 'above-max', limit: max, says: `is ${value}, above the max of ${max}` };
    if (min !== undefined && value < min)
      return { type: 'below-min', limit: min, says: `is ${value}, below the min of ${min}` };
    return 'fine';
  });
}

export function evaluateRatchet(
  ratchet: Ratchet,
  inputs: MetricInputs,
  root: string,
  baseline: Baseline | undefined,
): RuleResult {
  const { metric, tolerance, tolerance_percent } = ratchet;
  if (!baseline) return evaluate(ratchet, inputs, root, () => 'fine', 'no baseline was given');
  const { worse, needs } = METRICS[metric];
  // One file system keeps an accent as a character of its own, and another joins it to its letter.
  const kept = new Map([
    ['', baseline.metrics],
    ...baseline.files.map(({ path, metrics }) => [path.normalize(), metrics] as const),
  ]);
  const isInScope = scopeOf(root, ratchet);
  const hasIt = [...kept].some(([path, metrics]) => metric in metrics && (path === '' || isInScope(path)));
  const lack =
    hasIt && needs.every((name) => baseline.capabilities[name].status === 'available')
      ? undefined
      : 'the baseline lacks it';
  const direction = worse === 'higher' ? 1 : -1;
  return evaluate(
    ratchet,
    inputs,
    root,
    (value, path = '') => {
      if (!kept.has(path.normalize())) return 'new';
      const before = kept.get(path.normalize())?.[metric];
      if (before === undefined) return { type: 'missing', says: 'is missing: the baseline lacks it' };
      const limit = rounded(before + direction * Math.max(tolerance, (before * tolerance_percent) / 100), 6);
      if (direction * (value - limit) <= 0) return 'fine';
      const allowed = limit === before ? '' : `, past the limit of ${limit}`;
      return {
        type: 'regressed',
        limit,
        baseline: before,
        says: `${worse === 'higher' ? 'rose' : 'fell'} from ${before} to ${value}${allowed}`,
      };
    },
    lack,
  );
}

function evaluate(
  entry: GateRule | Ratchet,
  inputs: MetricInputs,
  root: string,
  outcomeOf: (value: number, path?: string) => Outcome,
  given?: string,
): RuleResult {
  const { metric, level, allow_missing } = entry;
  const rule = idOf(entry);
  const isInScope = scopeOf(root, entry);
  const readings = METRICS[metric].read(inputs).filter(({ path }) => path === undefined || isInScope(path.normalize()));
  const [cause] = METRICS[metric].needs.flatMap((name) => {
    const capability = inputs.analysis.capabilities[name];
    return capability.status === 'available' ? [] : CAUSES[capability.reason];
  });
  // A rule that has nothing to check has not passed.
  const lack = cause ?? given ?? (readings.length === 0 ? 'nothing that the rule covers has it' : undefined);
  const missing = (why: string): Outcome => ({ type: 'missing', says: `is missing: ${why}` });
  const outcomes: [MetricValue, Outcome][] = lack
    ? [[{ value: undefined }, missing(lack)]]
    : readings.map((reading) => {
        const why = reading.path
          ? 'the file could not be read or parsed'
          : 'there is no source to take it from, or some could not be parsed';
        return [reading, reading.value === undefined ? missing(why) : outcomeOf(reading.value, reading.path)];
      });

  const all = outcomes.flatMap(([reading, outcome]): GateFinding[] => {
    if (typeof outcome === 'string') return [];
    const { says, ...rest } = outcome;
    const subject = [reading.path ?? [], reading.function ?? []].flat().join('#').normalize();
    const id = `${rule}${rest.type === 'missing' ? '/missing' : ''}${subject && `:${subject}`}`;
    const message = `${metric}${subject && ` of ${nameText(subject)}`} ${says}.`;
    return [{ id, rule, level, metric, ...reading, ...rest, message }];
  });
  const gaps = all.filter(({ type }) => type === 'missing').length;
  const fresh = outcomes.filter(([, outcome]) => outcome === 'new').length;
  const findings = allow_missing ? all.filter(({ type }) => type !== 'missing') : all;
  const status =
    findings.length > 0 ? (level === 'error' ? 'failed' : 'warned') : gaps > 0 ? 'missing-allowed' : 'passed';
  return {
    check: {
      rule,
      metric,
      status,
      checked: outcomes.length - gaps - fresh,
      missing: gaps,
      ...(fresh > 0 && { new: fresh }),
    },
    findings,
  };
}
