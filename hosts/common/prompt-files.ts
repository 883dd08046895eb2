import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { byteLength } from '../../core/kernel/text.ts';
import { splitFrontMatter } from '../../core/text/front-matter.ts';
import { type PromptItem, promptText } from '../prompt.ts';
import { namesIn } from './layers.ts';

const MAX_IMPORT_DEPTH = 5;

/** From `top`, or else the file system's root, down to `cwd`. */
export function foldersDownTo(cwd: string, top?: string): string[] {
  return cwd === top || dirname(cwd) === cwd ? [cwd] : [...foldersDownTo(dirname(cwd), top), cwd];
}

export function frontMatterOf(text: string): string {
  return splitFrontMatter(text).front ?? '';
}

/** With `imports`, a word `@path` outside code brings that file in too. */
export function instructionFiles(paths: readonly string[], { imports = false } = {}): PromptItem[] {
  const items = new Map<string, PromptItem>();
  const add = (path: string, depth: number): void => {
    const text = items.has(path) ? undefined : promptText(path);
    if (!text) return;
    items.set(path, { kind: 'instructions', name: path, path, bytes: byteLength(text) });
    if (!imports || depth === MAX_IMPORT_DEPTH) return;
    for (const [, target = ''] of text.replace(/```.*?```|`[^`\n]*`/gs, '').matchAll(/(?<=^|\s)@(\S+)/g))
      add(resolve(dirname(path), target.replace(/^~(?=\/)/, homedir())), depth + 1);
  };
  for (const path of paths) add(path, 0);
  return [...items.values()];
}

export interface SkillFile {
  name: string;
  path: string;
  frontMatter: string;
}

/** Only a skill's name and description are in the prompt. `editOf` gives `undefined` for one that is switched off. */
export function skillsIn(folders: readonly string[], editOf: (skill: SkillFile) => string | undefined): PromptItem[] {
  return [...new Set(folders)].flatMap((folder) =>
    namesIn(folder).flatMap((entry): PromptItem[] => {
      const path = join(folder, entry, 'SKILL.md');
      const text = promptText(path);
      if (text === undefined) return [];
      const frontMatter = frontMatterOf(text);
      const name = /^name:[ \t]*["']?([\w.:-]+)/m.exec(frontMatter)?.[1] ?? entry;
      const description = /^description:(.*(?:\r?\n[ \t].*)*)/m.exec(frontMatter)?.[1] ?? '';
      const edit = editOf({ name, path, frontMatter });
      return edit ? [{ kind: 'skill', name, path, bytes: byteLength(`- ${name}:${description}\n`), edit }] : [];
    }),
  );
}

/** In a tool's name, a server's has underscores for its punctuation. */
export function serverItem(name: string, path: string, edit: string): PromptItem {
  return { kind: 'mcp', name: name.replace(/[^\w-]/g, '_'), path, edit };
}

/** A name from a project's file goes into a command that the user may paste. */
export function shellWord(word: string): string {
  return /^\w[\w.:@-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
