import { readFileSync } from 'node:fs';
import { type ParseError, parse } from 'jsonc-parser';
import { readToml } from '../../../../core/edits/toml/parse.ts';
import { codeOf, messageOf } from '../../../../core/errors.ts';
import { decodeText, exactText } from '../../../../core/text/decode.ts';
import { validate, validateJson } from '../../../../core/text/validate.ts';
import { asUsage } from '../options.ts';
import { type Baseline, BaselineSchema } from '../receipts/gate.ts';
import { flawIn, type GatePolicy, type PolicyInput, PolicySchema } from './policy.ts';

/** From a file of TOML or JSON, or from data. */
export function readPolicy(source: string | PolicyInput): GatePolicy {
  const what = typeof source === 'string' ? `The policy ${source}` : 'The policy';
  return asUsage(() => {
    const policy = validate(PolicySchema, typeof source === 'string' ? policyIn(source, what) : source, what);
    const flaw = flawIn(policy);
    if (flaw) throw new Error(`${what} is not valid: ${flaw}.`);
    return policy;
  }, 'Correct the policy. "toolkit repo gate --help" shows one.');
}

export function readBaseline(source: string | Baseline): Baseline {
  const what = typeof source === 'string' ? `The baseline ${source}` : 'The baseline';
  return asUsage(
    () =>
      typeof source === 'string'
        ? validateJson(BaselineSchema, exactText(bytesOf(source, what), what), what)
        : validate(BaselineSchema, source, what),
    'Restore it, or make it again: toolkit repo baseline --out FILE',
  );
}

function policyIn(file: string, what: string): unknown {
  const bytes = bytesOf(file, what);
  if (!/^\s*[{/]/.test(decodeText(bytes)) && !/\.jsonc?$/i.test(file)) return readToml(bytes, file);
  const text = exactText(bytes, what);
  const errors: ParseError[] = [];
  const data: unknown = parse(text, errors, { allowTrailingComma: true });
  if (!errors[0]) return data;
  throw new Error(
    `${what} is not valid JSON: it breaks at line ${text.slice(0, errors[0].offset).split('\n').length}.`,
  );
}

function bytesOf(file: string, what: string): Buffer {
  try {
    return readFileSync(file);
  } catch (cause) {
    const problem = codeOf(cause) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(cause)})`;
    throw new Error(`${what} ${problem}.`, { cause });
  }
}
