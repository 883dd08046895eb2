import { readFileSync } from 'node:fs';
import * as v from 'valibot';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
import { accessOf, type Relay, type Route } from '../../../core/installation/relay.ts';
import { grouped } from '../../../core/kernel/text.ts';
import type { LifecycleContext, RouteCheck, ShellSample } from '../../../core/session/lifecycle.ts';
import { validateJson } from '../../../core/text/validate.ts';
import { wireFor } from '../../../core/wires/registry.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { Routing } from '../../../hosts/routing.ts';
import { call, challenge } from '../daemon/client.ts';
import { isCurrent } from '../daemon/control.ts';
import { PROBE_HEADER } from '../daemon/protocol.ts';
import { requireInstalled } from '../installed.ts';
import { HANDLING } from '../records/requests.ts';
import { concerns, reportOf } from '../report.ts';
import { mode } from '../settings.ts';
import { modelOn } from './model.ts';
import { sampleRequest } from './sample.ts';

const PROBE_MS = 15_000;
const UNKNOWN_MODEL = 'an unknown model';

const AnswerSchema = v.object({
  upstream: v.string(),
  handling: v.string(),
  faults: v.array(v.string()),
  bytesBefore: v.number(),
  bytesAfter: v.number(),
});

export type ProbeAnswer = v.InferOutput<typeof AnswerSchema>;

export async function checkRoute(
  context: LifecycleContext & { project: string },
  route: Route,
  fresh?: ShellSample,
): Promise<RouteCheck> {
  const { home, project, env } = context;
  const installed = requireInstalled(home);
  const { relay } = installed;
  const listener = await challenge(relay);
  if (listener.is === 'stranger') {
    throw new ToolkitError(`another program has port ${relay.port}`, { next: 'To move: toolkit daemon start' });
  }
  const restart = (summary: string): RouteCheck => ({ degraded: true, summary, fix: 'daemon start' });
  if (listener.is === 'nobody') return restart("the daemon is not running; a session's next prompt starts it");
  if (!isCurrent(listener, installed)) return restart(`the daemon is still of version ${listener.version}`);

  const routing = (await hostNamed(route.host).routing?.()) as Routing;
  const traffic = routing.traffic(route, project, env);
  const model = modelOn(home, relay, route, traffic) ?? UNKNOWN_MODEL;
  const body = sampleRequest(traffic.path, model, fresh);
  const isEditable = wireFor(traffic.path)?.read(Buffer.from(body))?.bound === false;
  const answer = await send(relay, route, routing, traffic.path, body);
  const { upstream, handling, faults, bytesBefore, bytesAfter } = answer;
  const sample = `a sample for ${model} on ${traffic.path}`;
  if (faults[0] || (isEditable && handling !== HANDLING.stubbed)) {
    return { degraded: true, summary: `requests pass, but ${sample} was not shortened (${faults[0] ?? handling})` };
  }
  const [concern] = concerns(reportOf(home), upstream);
  if (concern) return { degraded: true, ...concern };
  const sizes =
    bytesAfter < bytesBefore ? `went from ${grouped(bytesBefore)} to ${grouped(bytesAfter)} bytes in` : 'passed';
  const gets =
    context.config().get(mode) === 'observe' ? `${mode.key} is "observe", so real ones pass whole` : gainOf(answer);
  return { summary: `${sample} ${sizes} the daemon, and was not sent on to ${upstream}: ${gets}` };
}

/** As the host would: to its address, trusting only the file that it is given. */
async function send(relay: Relay, route: Route, routing: Routing, path: string, body: string): Promise<ProbeAnswer> {
  const { url, trustFile } = accessOf(relay, route);
  const headers = { [PROBE_HEADER]: '1', [routing.sessionHeader]: 'probe' };
  const ask = async () =>
    call(url + path, { headers, body, waitMs: PROBE_MS, ca: trustFile && readFileSync(trustFile) });
  const [status, text] = await ask().catch((cause: unknown) => {
    throw new ToolkitError(`no request reaches the daemon (${messageOf(cause)})`, { cause });
  });
  if (status !== 200) throw new ToolkitError(`the daemon answered ${status}: ${text}`);
  return validateJson(AnswerSchema, text, "The daemon's answer");
}

function gainOf({ handling }: ProbeAnswer): string {
  if (handling === HANDLING.stubbed) return 'old results become stubs';
  if (handling === HANDLING.filtered)
    return 'new results that no hook can replace are filtered, and old ones stay as they were sent';
  return 'this route is relayed and metered only, and saves nothing';
}
