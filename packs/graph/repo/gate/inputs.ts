import { readFileSync } from 'node:fs';
import { parseToml } from '../../../../core/config/toml.ts';
import { codeOf, messageOf } from '../../../../core/errors.ts';
import { decodeText } from '../../../../core/files/read.ts';
import { validate, validateJson } from '../../../../core/validate.ts';
import { asUsage } from '../options.ts';
import { type Baseline, BaselineSchema } from '../receipts/gate.ts';
import { flawIn, type Policy, type PolicyInput, PolicySchema } from './policy.ts';

/** From a file of TOML or JSON, or from data. */
export function readPolicy(source: string | PolicyInput): Policy {
  const what = typeof source === 'string' ? `The policy ${source}` : 'The policy';
  return asUsage(() => {
    const policy = typeof source === 'string' ? policyIn(source, what) : validate(PolicySchema, source, what);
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
        ? validateJson(BaselineSchema, textOf(source, what), what)
        : validate(BaselineSchema, source, what),
    'Restore it, or make it again: toolkit repo baseline --out FILE',
  );
}

function policyIn(file: string, what: string): Policy {
  const text = textOf(file, what);
  const isJson = /^\s*\{/.test(text) || /\.json$/i.test(file);
  return isJson ? validateJson(PolicySchema, text, what) : validate(PolicySchema, parseToml(text, file), what);
}

function textOf(file: string, what: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (cause) {
    throw new Error(
      `${what} ${codeOf(cause) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(cause)})`}.`,
      { cause },
    );
  }
}
