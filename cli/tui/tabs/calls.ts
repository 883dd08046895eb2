import type { Step } from '../../../core/kernel/step.ts';
import { sum } from '../../../core/sum.ts';
import { sizeText } from '../../../core/text/words.ts';
import { dollars } from '../../views/figures.ts';
import { shortPath } from '../../views/text.ts';
import { clockOf, momentOf } from '../../views/time.ts';
import type { CallRow } from '../data/calls.ts';
import type { Feed } from '../data/feed.ts';
import { apart, cell, dim, paragraph, rule, type ScreenLine, type Size, span, type Tone } from '../draw/line.ts';
import { moved, Scroll, stepOf } from '../draw/scroll.ts';
import { comparisonView } from './comparison.ts';
import { type Hint, placeholderLines, type Tab } from './tab.ts';

/** The list grows by this many when the cursor reaches its end. */
const BATCH = 200;

/** A call's row shows the first of these that one of its steps did. */
const OUTCOMES: [action: Step['action'], word: string, tone: Tone][] = [
  ['error', 'failed', 'bad'],
  ['refuse', 'refused', 'warn'],
  ['replace', 'shortened', 'good'],
  ['inject', 'injected', 'accent'],
  ['unreached', 'unreached', 'warn'],
];

export function callsTab(feed: Feed): Tab {
  const comparison = comparisonView(feed);
  const scroll = new Scroll();
  let list: CallRow[] = [];
  let limit = BATCH;
  let notable = false;
  /** Absent at the top, where the cursor follows the newest call. */
  let chosen: number | undefined;
  /** The call that has the whole screen. */
  let opened: CallRow | undefined;

  function hints(): Hint[] {
    return opened
      ? [
          ['Esc', 'back'],
          ['↑↓←→', 'scroll'],
          ['s', 'one side or both'],
        ]
      : [
          ['↑↓', 'choose'],
          ['Enter', 'open'],
          ['f', notable ? 'show all' : 'only changed or failed'],
        ];
  }

  function press(key: string): void {
    const at = cursor();
    if (opened) {
      if (key === 'escape' || key === 'enter') opened = undefined;
      else comparison.press(key);
      return;
    }
    if (key === 'enter') opened = list[at];
    if (key === 'f') [notable, chosen, limit] = [!notable, undefined, BATCH];
    const step = stepOf(key, scroll.page);
    if (step === undefined) return;
    const next = moved(at, step, list.length);
    chosen = next === 0 ? undefined : list[next]?.id;
  }

  function draw({ width, height }: Size): ScreenLine[] {
    if (opened) return detail(opened, { width, height }, true);
    const answer = feed.read('calls', { limit, notable });
    // The shorter list stays while a longer one is read.
    if (answer.output) list = answer.output.list;
    else if (answer.error || limit === BATCH) return placeholderLines(answer, 'Reading the trace', width);
    const at = cursor();
    const call = list[at];
    if (!call) return paragraph(whyEmpty(answer.output?.isKept), width);
    if (at === limit - 1) limit += BATCH;

    const rows = Math.max(2, Math.min(list.length, Math.floor(height * 0.35)));
    const shown = scroll.window(list, rows, at).map((one) => callLine(one, one === call, width));
    const place = ` ${at + 1} of ${list.length}${list.length % BATCH === 0 ? '+' : ''}`;
    const below = detail(call, { width, height: height - shown.length - 1 }, false);
    // The neighbours are read ahead, so that the pane does not blink when the cursor moves.
    for (const next of [list[at + 1], list[at - 1]]) if (next) feed.read('sides', { id: next.id, at: next.at });
    return [...shown, [...rule(width - place.length), dim(place)], ...below];
  }

  function cursor(): number {
    const at = list.findIndex(({ id }) => chosen === undefined || id <= chosen);
    return at === -1 ? list.length - 1 : at;
  }

  function whyEmpty(isKept = true): string {
    if (!isKept) return 'No calls are kept, since trace.keep is "nothing". "config set" changes that.';
    if (notable) return 'No recent call was changed or failed. Press f to show all.';
    return 'No calls yet. They appear here as your agent works, once a pack is installed.';
  }

  function detail(call: CallRow, { width, height }: Size, isOpen: boolean): ScreenLine[] {
    const facts = [momentOf(call.at), call.host, shortPath(call.project), `trace ${call.id}`];
    const subject = paragraph(`${call.tool ?? call.type} ${call.subject ?? ''}`, width, 'strong').slice(0, 2);
    const said = call.steps.filter(({ action }) => isOpen || action !== 'silent');
    const steps = said.flatMap((step) => stepLines(step, width).slice(0, isOpen ? undefined : 1));
    const head = [
      ...(isOpen ? [...subject, [dim(facts.join(' · '))]] : []),
      ...(steps.length > 0 ? steps : [[dim('No feature had anything to say.')]]),
    ].slice(0, Math.floor(height / 2));
    return [...head, [], ...comparison.draw(call, { width, height: height - head.length - 1 })];
  }

  return { title: 'Calls', hints, press, draw };
}

function sizesOf(steps: readonly Step[]): string {
  const replaced = steps.filter(({ action }) => action === 'replace');
  const [first, last] = [replaced[0], replaced.at(-1)];
  if (first && last) return `${sizeText(first.bytesBefore)} → ${sizeText(last.bytesAfter)}`;
  const added = sum(steps, (step) => (step.action === 'inject' ? step.bytesAfter : 0));
  const size = steps[0]?.bytesBefore;
  return added > 0 ? `+${sizeText(added)}` : size ? sizeText(size) : '';
}

function callLine(
  { at, tool, type, subject, steps, model, costUsd }: CallRow,
  isChosen: boolean,
  width: number,
): ScreenLine {
  const [, word = type === 'tool-call' ? 'let run' : 'passed', tone = 'dim'] =
    OUTCOMES.find(([action]) => steps.some((step) => step.action === action)) ?? [];
  const name = [
    span(`${tool ?? type} `, isChosen ? 'chosen' : 'strong'),
    span(subject ?? model ?? '', isChosen ? 'chosen' : undefined),
  ];
  const figure = costUsd === undefined ? sizesOf(steps) : dollars(costUsd);
  const left = [isChosen ? span('› ', 'chosen') : span('  '), dim(`${clockOf(at)} `), ...name];
  return apart(left, [...cell(word, 9, tone), span(figure.padStart(16))], width);
}

function stepLines({ pack, feature, action, reason, omitted = [] }: Step, width: number): ScreenLine[] {
  const tone = OUTCOMES.find(([known]) => known === action)?.[2] ?? 'dim';
  const left = omitted.filter(({ id }) => !reason.includes(id)).map(({ id, reason: why }) => `${id} (${why})`);
  const text = [reason, left.length > 0 && `left out ${left.join(', ')}`].filter(Boolean).join('; ');
  return paragraph(text, width, undefined, [...cell(`${pack}/${feature}`, 18), ...cell(action, 10, tone)]);
}
