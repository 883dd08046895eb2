import type { PackContext } from '../../core/session/context.ts';
import type { Finding } from '../../core/session/pack.ts';
import { tryExamples } from './filter/rules/examples.ts';
import { watchRules } from './filter/rules/files.ts';
import { modeFindings } from './inject/findings.ts';

export async function findings(context: PackContext): Promise<Finding[]> {
  const { rules, problems } = await watchRules(context)();
  const failures = tryExamples(rules).flatMap(({ rule, file, example, failure }) =>
    failure ? `rule "${rule}" in ${file} fails its example ${example}: ${failure}` : [],
  );
  const found = [...problems, ...failures].map(
    (reason): Finding => ({ reason, step: 'Correct or remove the rule, then check it with filter --test.' }),
  );
  return [...found, ...(await modeFindings(context))];
}
