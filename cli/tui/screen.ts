// The one place where anything reaches the terminal.
import { Box, type Key, render, Text, type TextProps, useApp, useInput, usePaste, useWindowSize } from 'ink';
import { createElement, memo, type ReactNode, useEffect, useReducer } from 'react';
import type { Dashboard } from './dashboard.ts';
import { fit, type ScreenLine, type Tone } from './draw/line.ts';

/** The terminal's own sixteen colours, which suit a light theme as well as a dark one. */
const STYLES: Record<Tone, TextProps> = {
  strong: { bold: true },
  dim: { dimColor: true },
  accent: { color: 'cyan' },
  good: { color: 'green' },
  warn: { color: 'yellow' },
  bad: { color: 'red' },
  chosen: { color: 'cyan', bold: true },
};

const NAMED_KEYS = {
  upArrow: 'up',
  downArrow: 'down',
  leftArrow: 'left',
  rightArrow: 'right',
  pageUp: 'page-up',
  pageDown: 'page-down',
  home: 'home',
  end: 'end',
  return: 'enter',
  escape: 'escape',
} as const satisfies Partial<Record<keyof Key, string>>;

const CHARACTERS: Record<string, string> = {
  k: 'up',
  j: 'down',
  h: 'left',
  l: 'right',
  g: 'home',
  G: 'end',
  ' ': 'space',
  '\r': 'enter',
  '\t': 'tab',
  '\x03': 'q',
};

/** Characters that are typed quickly arrive together. */
function keysOf(input: string, key: Key): string[] {
  if (key.tab) return [key.shift ? 'back-tab' : 'tab'];
  const named = Object.entries(NAMED_KEYS).find(([name]) => key[name as keyof Key]);
  if (named) return [named[1]];
  return key.ctrl || key.meta ? [] : [...input].map((character) => CHARACTERS[character] ?? character);
}

/** Ink does not know `NO_COLOR`. Nothing that the dashboard says depends on a style. */
const isStyled = process.stdout.hasColors();

const Row = memo(
  ({ line }: { line: ScreenLine }): ReactNode =>
    createElement(
      Text,
      { wrap: 'truncate-end' },
      ...line.map(({ text, tone }) => (tone && isStyled ? createElement(Text, STYLES[tone], text) : text)),
    ),
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

function Screen({ dashboard }: { dashboard: Dashboard }): ReactNode {
  const { columns, rows } = useWindowSize();
  const { exit } = useApp();
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => dashboard.onChange(redraw), [dashboard]);
  // Pasted text is not a row of commands.
  usePaste(() => undefined);
  useInput((input, key) => {
    for (const name of keysOf(input, key)) {
      if (name === 'q') return exit();
      dashboard.press(name);
    }
    redraw();
  });
  const width = Math.max(1, columns - 2);
  const lines = dashboard.draw({ width, height: rows });
  return createElement(
    Box,
    { flexDirection: 'column', paddingX: 1, width: columns, height: rows },
    ...lines.map((line) => createElement(Row, { line: fit(line, width) })),
  );
}

export async function showScreen(dashboard: Dashboard): Promise<void> {
  const options = { alternateScreen: true, interactive: true, incrementalRendering: true, maxFps: 60 };
  await render(createElement(Screen, { dashboard }), options).waitUntilExit();
}
