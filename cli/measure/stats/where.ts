import { contextOf } from '../../../core/prices/usage.ts';
import type { Calibrated } from '../context/calibration.ts';
import { type Carried, carrier } from '../context/carried.ts';
import { billedRequests, type Part } from '../context/conversation.ts';
import type { History } from '../context/history.ts';
import { weigher } from '../context/weights.ts';
import type { Scope } from '../sources/scope.ts';
import { quantile, ratio, sum } from '../statistics.ts';
import { commandFamily } from './command-family.ts';
import { type Row, rowsOf } from './stats.ts';

const DEAREST = 10;

const SOURCES: Record<Part['kind'], string> = {
  result: 'tool results',
  input: 'tool inputs',
  assistant: "the model's replies",
  user: 'your messages',
  host: "the host's notes and summaries",
};

type Spent = Omit<Carried, 'weight'>;

export interface Share extends Spent {
  name: string;
  count: number;
  /** Of all billed input tokens. */
  inputShare: number;
}

/** All estimates, but for `dearestSessions`. */
export interface Where {
  estimated: true;
  sources: Share[];
  /** Inputs and results together. */
  tools: Share[];
  commands: Share[];
  mcpServers: Share[];
  startingPrompt: Share & { medianTokens: number };
  dearestResults: (Spent & { tool: string; subject: string; session: string; tokens: number })[];
  dearestSessions: (Row & { project: string })[];
  calibration: Calibrated[];
}

type Item = Carried & { part: Part; session: string };

/** Shares out the billed input among what stood in the context, by size times the requests that carried it. */
export function whereItGoes(scope: Scope, { conversations, calibration }: History): Where {
  const requests = billedRequests(conversations);
  const weigh = weigher(scope.prices, requests);
  const input = sum(requests, ({ usage }) => contextOf(usage));
  const items: Item[] = [];
  const starts: Carried[] = [];
  for (const conversation of conversations) {
    const { thread, turns, parts, startTokens } = conversation;
    const carry = carrier(conversation, weigh);
    starts.push(carry({ from: 0, until: turns.length, tokens: startTokens, position: 0 }));
    for (const part of parts) {
      const carried = carry(part);
      if (carried.tokenTurns > 0) items.push({ ...carried, part, session: thread.session });
    }
  }

  const shareOf = (name: string, own: readonly Spent[], count = own.length): Share => {
    const tokenTurns = Math.round(sum(own, (item) => item.tokenTurns));
    return { name, count, tokenTurns, inputShare: ratio(tokenTurns, input), costUsd: sum(own, (item) => item.costUsd) };
  };
  const by = (nameOf: (part: Part) => string | undefined, counts = (part: Part) => part.kind === 'input'): Share[] =>
    [...Map.groupBy(items, ({ part }) => nameOf(part))]
      .flatMap(([name, own]) =>
        name === undefined ? [] : shareOf(name, own, own.filter(({ part }) => counts(part)).length),
      )
      .sort((a, b) => b.tokenTurns - a.tokenTurns);

  const startingPrompt = shareOf('the starting prompt', starts);
  const named = [
    startingPrompt,
    ...by(
      ({ kind }) => SOURCES[kind],
      () => true,
    ),
  ].sort((a, b) => b.tokenTurns - a.tokenTurns);
  const inputCost = sum(
    requests,
    (request) => scope.prices.costOf({ ...request, usage: { ...request.usage, output: 0 } }) ?? 0,
  );
  const rest = {
    tokenTurns: Math.max(0, input - sum(named, ({ tokenTurns }) => tokenTurns)),
    costUsd: Math.max(0, inputCost - sum(named, ({ costUsd }) => costUsd)),
  };
  const projects = new Map(requests.map(({ thread }) => [thread.session, thread.project]));
  const mainStarts = conversations.filter(({ thread }) => !thread.agent).map(({ startTokens }) => startTokens);
  return {
    estimated: true,
    sources: [...named, shareOf('reasoning, images and framing', [rest], 0)],
    tools: by(({ call }) => call?.name),
    commands: by(({ call }) => (call?.kind === 'shell' ? commandFamily(call.subject) : undefined)),
    mcpServers: by(({ server }) => server),
    startingPrompt: { ...startingPrompt, medianTokens: Math.round(quantile(mainStarts, 0.5)) },
    dearestResults: items
      .filter(({ part }) => part.kind === 'result')
      .sort((a, b) => b.weight - a.weight)
      .slice(0, DEAREST)
      .map(({ part: { call, tokens }, weight: _weight, ...carried }) => ({
        tool: call?.name ?? '',
        subject: call?.subject ?? '',
        tokens: Math.round(tokens),
        ...carried,
      })),
    dearestSessions: rowsOf(scope, requests, 'session')
      .slice(0, DEAREST)
      .map((row) => ({ ...row, project: projects.get(row.key) ?? '' })),
    calibration: calibration.models,
  };
}
