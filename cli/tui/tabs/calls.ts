import type { Step } from '../../../core/kernel/step.ts';
import { sizeText } from '../../../core/text/words.ts';
import { dollars } from '../../views/figures.ts';
import { shortPath } from '../../views/text.ts';
import { clockOf, momentOf } from '../../views/time.ts';
import type { CallRow } from '../data/calls.ts';
import type { Feed } from '../data/feed.ts';
import { apart, cell, dim, paragraph, rule, type ScreenLine, type Size, span, type Tone } from '../draw/line.ts';
import { moved, Scroll, stepOf } from '../draw/scroll.ts';
import { ComparisonView } from './comparison.ts';
import { type Hint, placeholderLines, type Tab } from './tab.ts';

/** The list grows by this many when the cursor reaches its end. */
const BATCH = 200;

/** The first that a call has is what its row says. */
const OUTCOMES: [action: Step['action'], word: string, tone: Tone][] = [
  ['error', 'failed', 'bad'],
  ['refuse', 'refused', 'warn'],
  ['replace', 'shortened', 'good'],
  ['inject', 'injected', 'accent'],
  ['unreached', 'unreached', 'warn'],
];

export class CallsTab implements Tab {
  readonly title = 'Calls';
  private readonly feed: Feed;
  private readonly scroll = new Scroll();
  private readonly comparison: ComparisonView;
  private list: CallRow[] = [];
  private limit = BATCH;
  private notable = false;
  /** Absent at the top, where the cursor follows the newest call. */
  private chosen: number | undefined;
  /** The call that has the whole screen. */
  private opened: CallRow | undefined;

  constructor(feed: Feed) {
    this.feed = feed;
    this.comparison = new ComparisonView(feed);
  }

  hints(): Hint[] {
    return this.opened
      ? [
          ['Esc', 'back'],
          ['↑↓←→', 'scroll'],
          ['s', 'one side or both'],
        ]
      : [
          ['↑↓', 'choose'],
          ['Enter', 'open'],
          ['f', this.notable ? 'show all' : 'only changed or failed'],
        ];
  }

  press(key: string): void {
    const { list, at } = this;
    if (this.opened) {
      if (key === 'escape' || key === 'enter') this.opened = undefined;
      else this.comparison.press(key);
      return;
    }
    if (key === 'enter') this.opened = list[at];
    if (key === 'f') [this.notable, this.chosen, this.limit] = [!this.notable, undefined, BATCH];
    const step = stepOf(key, this.scroll.page);
    if (step === undefined) return;
    const next = moved(at, step, list.length);
    this.chosen = next === 0 ? undefined : list[next]?.id;
  }

  draw({ width, height }: Size): ScreenLine[] {
    if (this.opened) return this.detail(this.opened, { width, height }, true);
    const answer = this.feed.read('calls', { limit: this.limit, notable: this.notable });
    // The shorter list stays while a longer one is read.
    if (answer.output) this.list = answer.output.list;
    else if (answer.error || this.limit === BATCH) return placeholderLines(answer, 'Reading the trace', width);
    const { list, at } = this;
    const call = list[at];
    if (!call) return paragraph(this.whyEmpty(answer.output?.isKept), width);
    if (at === this.limit - 1) this.limit += BATCH;

    const rows = Math.max(2, Math.min(list.length, Math.floor(height * 0.35)));
    const shown = this.scroll.window(list, rows, at).map((one) => callLine(one, one === call, width));
    const place = ` ${at + 1} of ${list.length}${list.length % BATCH === 0 ? '+' : ''}`;
    const detail = this.detail(call, { width, height: height - shown.length - 1 }, false);
    for (const neighbour of [list[at + 1], list[at - 1]]) if (neighbour) this.comparison.readAhead(neighbour);
    return [...shown, [...rule(width - place.length), dim(place)], ...detail];
  }

  private get at(): number {
    const { list, chosen } = this;
    const at = chosen === undefined ? 0 : list.findIndex(({ id }) => id <= chosen);
    return at === -1 ? list.length - 1 : at;
  }

  private whyEmpty(isKept = true): string {
    if (!isKept) return 'No calls are kept, since trace.keep is "nothing". "config set" changes that.';
    if (this.notable) return 'No recent call was changed or failed. Press f to show all.';
    return 'No calls yet. They appear here as your agent works, once a pack is installed.';
  }

  private detail(call: CallRow, { width, height }: Size, isOpen: boolean): ScreenLine[] {
    const facts = [momentOf(call.at), call.host, shortPath(call.project), `trace ${call.id}`];
    const subject = paragraph(`${call.tool ?? call.type} ${call.subject ?? ''}`, width, 'strong').slice(0, 2);
    const said = call.steps.filter(({ action }) => isOpen || action !== 'silent');
    const steps = said.flatMap((step) => stepLines(step, width).slice(0, isOpen ? undefined : 1));
    const head = [
      ...(isOpen ? [...subject, [dim(facts.join(' · '))]] : []),
      ...(steps.length > 0 ? steps : [[dim('No feature had anything to say.')]]),
    ].slice(0, Math.floor(height / 2));
    return [...head, [], ...this.comparison.draw(call, { width, height: height - head.length - 1 })];
  }
}

function sizesOf(steps: readonly Step[]): string {
  const replaced = steps.filter(({ action }) => action === 'replace');
  const [first, last] = [replaced[0], replaced.at(-1)];
  if (first && last) return `${sizeText(first.bytesBefore)} → ${sizeText(last.bytesAfter)}`;
  const added = steps.reduce((bytes, step) => bytes + (step.action === 'inject' ? step.bytesAfter : 0), 0);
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
