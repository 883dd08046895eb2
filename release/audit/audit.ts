import * as v from 'valibot';
import { npm } from '../../build/npm.ts';
import { messageOf, ToolkitError } from '../../core/errors.ts';
import { validateJson } from '../../core/text/validate.ts';
import type { Component } from '../inventory/components.ts';
import { EXCEPTIONS_FILE, type Exception, readExceptions } from './exceptions.ts';

const AdvisorySchema = v.object({ title: v.string(), url: v.string(), severity: v.string() });

/** A string in `via` is a dependency with an advisory, which has an entry of its own. */
const ReportSchema = v.object({
  auditReportVersion: v.literal(2),
  vulnerabilities: v.record(
    v.string(),
    v.object({ via: v.array(v.union([v.string(), AdvisorySchema])), nodes: v.array(v.string()) }),
  ),
});

// What we ship is bundled from devDependencies. An npm that is set to be offline would report nothing, as a success.
const AUDIT = ['audit', '--json', '--include=dev', '--include=optional', '--no-offline', '--package-lock-only'];
const NO_WAITING = ['--fetch-retries=0', '--fetch-timeout=30000'];

export interface Audit {
  verdict: 'pass' | 'fail' | 'inconclusive';
  lines: string[];
}

/** Any advisory on a shipped package fails, whatever its severity, unless an exception still covers it. */
export async function audit(shipped: readonly Component[], exceptions: readonly Exception[]): Promise<Audit> {
  const { stdout, problem } = await npm([...AUDIT, ...NO_WAITING]);
  let report: v.InferOutput<typeof ReportSchema>;
  try {
    report = validateJson(ReportSchema, stdout, "npm's report");
  } catch (error) {
    return { verdict: 'inconclusive', lines: [problem ?? messageOf(error)] };
  }
  const today = new Date().toISOString().slice(0, 10);
  const findings = Object.entries(report.vulnerabilities)
    .filter(([, { nodes }]) => shipped.some(({ folder }) => folder && nodes.includes(folder)))
    .flatMap(([name, { via }]) =>
      via.flatMap((advisory) => (typeof advisory === 'string' ? [] : { name, ...advisory })),
    )
    .map(({ name, title, url, severity }) => {
      const id = url.split('/').at(-1);
      const line = `${name}: ${id} (${severity}) ${title}`;
      const known = exceptions.filter((exception) => exception.package === name && exception.advisory === id);
      const valid = known.find(({ expires }) => expires >= today);
      if (valid) return { blocks: false, line: `${line}; accepted until ${valid.expires}: ${valid.reason}` };
      return { blocks: true, line: known[0] ? `${line}; its exception expired on ${known[0].expires}` : line };
    });
  return { verdict: findings.some(({ blocks }) => blocks) ? 'fail' : 'pass', lines: findings.map(({ line }) => line) };
}

/** A finding stops any build. An audit that could not run stops only one that is to be published. */
export async function requireAudit(shipped: readonly Component[], { publish }: { publish: boolean }): Promise<void> {
  const { verdict, lines } = await audit(shipped, readExceptions());
  console.log([`Audit: ${verdict}`, ...lines].join('\n  '));
  if (verdict === 'fail') {
    throw new ToolkitError('A package that we ship has a known vulnerability.', {
      next: `Update it, or add an exception with a reason and an expiry date to ${EXCEPTIONS_FILE}.`,
    });
  }
  if (verdict === 'inconclusive' && publish) {
    throw new ToolkitError('The audit could not run, so this build must not be published.', {
      next: 'Build where "npm audit" works, or leave out --publish for a local build.',
    });
  }
}
