import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { withHome } from '../../../core/system/files/paths.ts';
import { type Note, USER } from './note.ts';

const BREAKS = /[\s"'`()<>[\]{},;|=*，。、：（）]+/;
const FILE_NAME = /^(?:[A-Za-z]:|~)?[\p{L}\p{N}_@+./\\-]*\.[A-Za-z][A-Za-z0-9]{0,9}$/u;
/** A folder and a file: `src/a.ts`, and neither `example.com/a.js` nor `Node.js/Express.js` nor `HTTP/Node.js`. */
const SURELY_OURS = /^(?:\.\/|\.?[a-z][\w-]*\/)/;
const MAX_NAMES = 50;

function namesIn({ title, text }: Pick<Note, 'title' | 'text'>): string[] {
  const words = `${title} ${text}`.split(BREAKS).filter((word) => word.length < 300 && word.includes('.'));
  const names = words.map((word) => word.replace(/(?::\d+(?:-\d+)?|#L\d+)*[.:!?]*$/, ''));
  // Looking up a path that starts with two slashes would make Windows call another machine.
  return [...new Set(names.filter((name) => FILE_NAME.test(name) && !/^[/\\]{2}/.test(name)))].slice(0, MAX_NAMES);
}

function exists(root: string, name: string): boolean {
  return existsSync(resolve(root, withHome(name)));
}

/** The files that a note names and that exist now. Those in the project are kept relative, so any clone can check. */
export function existingFiles(note: Pick<Note, 'title' | 'text' | 'project'>, root: string): string[] {
  const isAnchored = (name: string): boolean => isAbsolute(name) || name.startsWith('~');
  const present = namesIn(note).filter((name) => (note.project !== USER || isAnchored(name)) && exists(root, name));
  const isInside = (name: string): boolean => note.project !== USER && name.startsWith(root + sep);
  return present.map((name) => (isInside(name) ? relative(root, name).replaceAll(sep, '/') : name));
}

/** What makes a note stale: a file that was there when it was written, or that can only be the project's, is gone. */
export function goneFiles(note: Note, root: string): string[] {
  const named = note.project === USER ? [] : namesIn(note).filter((name) => SURELY_OURS.test(name));
  return [...new Set([...note.files, ...named])].filter((name) => !exists(root, name));
}
