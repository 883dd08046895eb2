import { messageOf } from '../../core/errors.ts';
import { STAMP_ASSET } from '../../core/system/stamp.ts';
import { type Contents, codeIn } from '../contents/contents.ts';
import { hostNamesIn } from '../contents/host-names.ts';
import { parseStamp } from '../contents/stamp.ts';
import { ALLOWED_FILE } from '../policy/policy.ts';
import type { Release } from '../release.ts';
import { judged, type Result } from '../verdict.ts';

const VARIABLE = /\b[A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){1,8}\b/g;
const TELEMETRY_WORD =
  /(?:^|_)(?:TELEMETRY|ANALYTICS|SENTRY|POSTHOG|MIXPANEL|AMPLITUDE|STATSIG|DATADOG|BUGSNAG|OTEL_EXPORTER|APPLICATIONINSIGHTS|SEGMENT_WRITE)(?:_|$)/;
const TELEMETRY_PACKAGE =
  /^(?:@(?:sentry|segment|amplitude|statsig|bugsnag|datadog|posthog)\/|@opentelemetry\/(?!api$)|(?:posthog|mixpanel|statsig|applicationinsights|dd-trace|newrelic|update-notifier)\b)|telemetry[^/]*$|analytics/;

function telemetrySettingsIn(text: string): string[] {
  return [...new Set(text.match(VARIABLE))].filter((name) => TELEMETRY_WORD.test(name));
}

function judgeStamp({ index, signers }: Release, { texts }: Contents): { faults: string[]; seen: string[] } {
  if (!index.runtime) return { faults: [], seen: [] };
  const text = texts.get(STAMP_ASSET);
  if (!text) return { faults: ['the binary holds no bundle that can be read'], seen: [] };
  try {
    const { build, keys, releaseUrl } = parseStamp(text);
    const faults = [
      ...(build === index.runtime.build ? [] : ['the binary is not the build that the index names']),
      ...(signers.some((key) => keys.includes(key)) ? [] : ['the binary trusts no key that signed its release']),
    ];
    return { faults, seen: [releaseUrl ? `it takes updates from ${releaseUrl}` : 'no release URL is stamped'] };
  } catch (error) {
    return { faults: [messageOf(error)], seen: [] };
  }
}

/** Every host name, telemetry setting and telemetry package in the artifacts needs a committed reason. */
export function buildGate(release: Release, contents: Contents, allowed: ReadonlySet<string>): Result {
  const packages = contents.packages.map((id) => id.slice(0, id.lastIndexOf('@')));
  const findings = [
    ...codeIn(contents).flatMap(([file, text]) => [
      { what: `hosts in ${file}`, names: hostNamesIn(text) },
      { what: `telemetry settings in ${file}`, names: telemetrySettingsIn(text) },
    ]),
    { what: 'telemetry packages', names: packages.filter((name) => TELEMETRY_PACKAGE.test(name)) },
  ];
  const found = new Set(findings.flatMap(({ names }) => names));
  const strays = findings.flatMap(({ what, names }) => {
    const unexplained = names.filter((name) => !allowed.has(name));
    return unexplained.length > 0 ? `${what}: ${unexplained.join(', ')}` : [];
  });
  if (strays.length > 0) strays.push(`Remove each, or give its reason in the policy's ${ALLOWED_FILE}.`);
  const stamp = judgeStamp(release, contents);
  const read = `${contents.texts.size} files read, with ${found.size} names that each have a reason`;
  return judged([...stamp.faults, ...strays], read, ...stamp.seen);
}
