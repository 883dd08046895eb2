import type { Finding, PackContext } from '../../core/packs/pack.ts';
import { modeFindings } from './inject/findings.ts';
import { tryExamples } from './rules/examples.ts';
import { watchRules } from './rules/files.ts';
import { filterEnabled } from './settings.ts';

export async function findings(context: PackContext): Promise<Finding[]> {
  const { rules, problems } = await watchRules(context)();
  const failures = tryExamples(rules).flatMap(({ rule, file, example, failure }) =>
    failure ? `rule "${rule}" in ${file} fails its example ${example}: ${failure}` : [],
  );
  const found = [...problems, ...failures].map(
    (reason): Finding => ({ reason, step: 'Correct or remove the rule, then check it with filter --test.' }),
  );
  found.push(...(await modeFindings(context)));
  const enabled = context.config.explain(filterEnabled);
  if (enabled.value) return found;
  const step = `To filter again, remove ${filterEnabled.key} there.`;
  return [{ reason: `filtering is switched off by ${enabled.from}`, step, stops: true }, ...found];
}
