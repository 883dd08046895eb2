import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../build/project.ts';
import type { Component } from './components.ts';

export const NOTICE_FILE = 'NOTICE';

const NO_TEXT = 'Its package declares this licence, and holds no text of it.';
const RULE = '='.repeat(80);

function section(title: string, text: string): string {
  return `${RULE}\n${title}\n${RULE}\n\n${text.replaceAll('\r\n', '\n').trim()}\n`;
}

export function noticeFor(version: string, components: readonly Component[]): string {
  return [
    `toolkit ${version} holds the software below, each part under its own licence.\n`,
    section(`toolkit ${version}`, readFileSync(join(ROOT, 'LICENSE'), 'utf8')),
    ...components.map(({ name, version, licence, text }) =>
      section(`${name} ${version} (${licence})`, text || NO_TEXT),
    ),
  ].join('\n');
}
