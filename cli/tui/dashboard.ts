import type { Feed } from './data/feed.ts';
import type { ScopeOptions } from './data/overview.ts';
import { apart, dim, paragraph, rule, type ScreenLine, type Size, span, widthOf } from './draw/line.ts';
import { callsTab } from './tabs/calls.ts';
import { doctorTab } from './tabs/doctor.ts';
import { logsTab } from './tabs/logs.ts';
import { overviewTab } from './tabs/overview.ts';
import { packsTab } from './tabs/packs.ts';
import type { Hint, Tab } from './tabs/tab.ts';

const SMALLEST: Size = { width: 48, height: 14 };
/** The tabs, a rule, and the keys. */
const FRAME_ROWS = 3;

const EVERYWHERE: Hint[] = [
  ['1-5, Tab', 'change the tab'],
  ['↑ ↓, j k', 'move or scroll'],
  ['PgUp PgDn', 'a page at a time'],
  ['Home End', 'the first and the last; also g and G'],
  ['r', 'read everything again, and run the checks again'],
  ['q, Ctrl-C', 'quit'],
];

/** What is on the screen, as lines, and what each key does to it. It knows no terminal. */
export class Dashboard {
  private readonly feed: Feed;
  private readonly tabs: Tab[];
  private at: number;
  private isHelping = false;

  constructor(feed: Feed, scope: ScopeOptions, first: string) {
    this.feed = feed;
    this.tabs = [overviewTab(feed, scope), packsTab(feed), callsTab(feed), doctorTab(feed, scope), logsTab(feed)];
    this.at = this.tabs.findIndex(({ title }) => title.toLowerCase() === first);
  }

  onChange(listener: () => void): () => void {
    return this.feed.onChange(listener);
  }

  press(key: string): void {
    const { tabs, isHelping } = this;
    this.isHelping = key === '?' && !isHelping;
    if (tabs[Number(key) - 1]) this.at = Number(key) - 1;
    else if (key === 'tab') this.at = (this.at + 1) % tabs.length;
    else if (key === 'back-tab') this.at = (this.at + tabs.length - 1) % tabs.length;
    else if (key === 'r') this.feed.renew();
    else if (!isHelping) this.tab.press(key);
  }

  draw({ width, height }: Size): ScreenLine[] {
    if (width < SMALLEST.width || height < SMALLEST.height) {
      const needs = `The dashboard needs ${SMALLEST.width + 2} by ${SMALLEST.height}. q quits.`;
      return paragraph(needs, width).slice(0, height);
    }
    const size = { width, height: height - FRAME_ROWS };
    const body = this.feed.frame(() => (this.isHelping ? this.help() : this.tab.draw(size)));
    const rows = Array.from({ length: size.height }, (_, at) => body[at] ?? []);
    return [this.header(width), rule(width), ...rows, this.footer(width)];
  }

  private get tab(): Tab {
    return this.tabs[this.at] as Tab;
  }

  private header(width: number): ScreenLine {
    const isRoomy = width >= 76;
    const names = this.tabs.map(({ title }, at) => {
      const label = isRoomy ? `${at + 1} ${title}` : title;
      return at === this.at ? span(`[${label}]`, 'chosen') : span(` ${label} `);
    });
    const state = this.feed.isOff ? span('switched off', 'warn') : dim(this.feed.isBusy ? 'updating' : 'live');
    return apart([...(isRoomy ? [span('toolkit  ', 'strong')] : []), ...names], [state], width);
  }

  private footer(width: number): ScreenLine {
    const spelled = (hints: Hint[]): ScreenLine =>
      hints.flatMap(([key, does]) => [span(key, 'accent'), dim(` ${does}  `)]);
    const always = [span('?', 'accent'), dim(' keys  '), span('q', 'accent'), dim(' quit')];
    const own = this.isHelping ? [] : [...this.tab.hints()];
    while (widthOf(spelled(own)) + widthOf(always) > width) own.pop();
    return apart(spelled(own), always, width);
  }

  private help(): ScreenLine[] {
    const listed = (title: string, hints: Hint[]): ScreenLine[] => [
      [span(title, 'strong')],
      ...hints.map(([key, does]) => [span(`  ${key.padEnd(12)}`, 'accent'), span(does)]),
      [],
    ];
    return [...listed('Everywhere', EVERYWHERE), ...listed(this.tab.title, this.tab.hints())];
  }
}
