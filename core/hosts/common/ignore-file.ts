import { decodeText, readIfPresent } from '../../files/read.ts';
import type { ReadRule } from '../read-rules.ts';
import { coveredBy } from './path-patterns.ts';

/** A file of `.gitignore` syntax at a project's root, with which a user keeps files from the agent. */
export function ignoreFileRule(project: string, file: string): ReadRule[] {
  const bytes = readIfPresent(file);
  return bytes ? [{ source: `a line of ${file}`, covers: coveredBy(project, decodeText(bytes)) }] : [];
}
