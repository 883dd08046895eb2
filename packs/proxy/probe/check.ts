import * as v from 'valibot';
import { ToolkitError } from '../../../core/errors.ts';
import { hostNamed } from '../../../core/hosts/registry.ts';
import { baseUrlOf, type Route } from '../../../core/installation/relay.ts';
import { grouped } from '../../../core/kernel/text.ts';
import type { LifecycleContext, RouteCheck } from '../../../core/packs/lifecycle.ts';
import { validateJson } from '../../../core/validate.ts';
import { call, challenge } from '../daemon/client.ts';
import { isCurrent } from '../daemon/control.ts';
import { PROBE_HEADER } from '../daemon/protocol.ts';
import { requireInstalled } from '../installed.ts';
import { concerns, reportOf } from '../report.ts';
import { sampleRequest } from './sample.ts';

const PROBE_MS = 15_000;

const AnswerSchema = v.object({
  upstream: v.string(),
  handling: v.string(),
  faults: v.array(v.string()),
  bytesBefore: v.number(),
  bytesAfter: v.number(),
});

export type ProbeAnswer = v.InferOutput<typeof AnswerSchema>;

export async function checkRoute({ home }: LifecycleContext, route: Route): Promise<RouteCheck> {
  const installed = requireInstalled(home);
  const { relay } = installed;
  const listener = await challenge(relay);
  if (listener.is === 'stranger') {
    throw new ToolkitError(`another program has port ${relay.port}`, { next: 'To move: toolkit daemon start' });
  }
  if (listener.is === 'nobody') {
    return {
      degraded: true,
      summary: "the daemon is not running; a session's next prompt starts it",
      fix: 'daemon start',
    };
  }

  const { sessionHeader } = (await hostNamed(route.host).routing?.()) ?? {};
  const { path, body } = sampleRequest();
  const headers = { [PROBE_HEADER]: '1', ...(sessionHeader && { [sessionHeader]: 'probe' }) };
  const [status, text] = await call(baseUrlOf(relay, route) + path, { headers, body, waitMs: PROBE_MS });
  if (status !== 200) throw new ToolkitError(`the daemon answered ${status}: ${text}`);
  const { upstream, handling, faults, bytesBefore, bytesAfter } = validateJson(
    AnswerSchema,
    text,
    "The daemon's answer",
  );
  if (bytesAfter >= bytesBefore) {
    return { degraded: true, summary: `requests pass, but a sample was not shortened (${faults[0] ?? handling})` };
  }
  if (!isCurrent(listener, installed)) {
    return { degraded: true, summary: `the daemon is still of version ${listener.version}`, fix: 'daemon start' };
  }
  const [concern] = concerns(reportOf(home), upstream);
  if (concern) return { degraded: true, ...concern };
  const sizes = `${grouped(bytesBefore)} to ${grouped(bytesAfter)} bytes`;
  return { summary: `a sample request for ${upstream} went from ${sizes} in the daemon, and was not sent on` };
}
