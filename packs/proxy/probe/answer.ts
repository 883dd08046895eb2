import type { IncomingMessage, ServerResponse } from 'node:http';
import { PROBE_VARIABLE } from '../../../core/session/session.ts';
import type { Wire } from '../../../core/wires/wire.ts';
import { keysOf } from '../archive/keys.ts';
import { MAX_BODY_BYTES, readAll } from '../hop/body.ts';
import type { Admitted } from '../hop/gate.ts';
import { ModelCall } from '../hop/model-call.ts';
import { Refusal, sendJson } from '../hop/refusal.ts';
import { Workshop } from '../hop/workshop.ts';
import type { ProbeAnswer } from './check.ts';

/** The sample is made for these rules, and no budget of the user's is to refuse it. */
const PROBE_SETTINGS = {
  TOOLKIT_PROXY_MODE: 'compress',
  TOOLKIT_PROXY_ARCHIVE_AGE: '1',
  TOOLKIT_PROXY_ARCHIVE_MIN_BYTES: '400',
  TOOLKIT_PROXY_SPEND_ACTION: 'warn',
};

/** Treats the request as any other, on records of its own, and says what would have gone to the upstream. */
export async function answerProbe(
  real: Workshop,
  admitted: Admitted,
  wire: Wire | undefined,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const body = await readAll(request, MAX_BODY_BYTES);
  if (!wire || !body) throw new Refusal('forbidden', 'a probe has to be a request for an answer.');
  real.records.assertWritable();
  const faults: string[] = [];
  const env = { ...PROBE_SETTINGS, [PROBE_VARIABLE]: '1' };
  using workshop = new Workshop({ ...real.options, env, log: (line) => faults.push(line) });
  const session = { host: admitted.route.host, session: admitted.routing.identify(request.headers).session ?? '' };
  workshop.records.sessions.note(session, real.home.root, 0, real.now());
  const prompt = wire.read(body);
  if (prompt?.history.uses.length) {
    // Its cache has long expired, so the policy has no reason to leave an old result whole.
    const { root, thread } = keysOf(prompt, { ...session, project: real.home.root }, admitted.url.host);
    const account = { lastAt: 0, lastBytes: 0, billed: 0, saved: 0, wouldSave: 0, headBytes: prompt.headBytes };
    workshop.records.conversations.saveAccount(root, thread, account);
  }
  using call = new ModelCall(workshop, admitted, wire, request.headers);
  const sent = (await call.prepare(body)) ?? body;
  const { handling } = call;
  const answer: ProbeAnswer = {
    upstream: admitted.url.host,
    handling,
    faults,
    bytesBefore: body.length,
    bytesAfter: sent.length,
  };
  sendJson(response, 200, answer);
}
