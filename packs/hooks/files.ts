import { basename } from 'node:path';
import type { PackContext } from '../../core/session/context.ts';
import { readIfPresent } from '../../core/system/files/read.ts';
import { decodeText } from '../../core/text/decode.ts';
import { ruleFiles, ruleFolders } from './filter/rules/files.ts';
import { chosenModes } from './inject/modes.ts';

/** The rules and the chosen modes, each under the path at which a replay will look for it. */
export function filesRead(context: PackContext): Record<string, string> {
  const [project, user] = ruleFiles(context);
  const rules = (files: string[], to: string): [string, string][] =>
    files
      .filter((path) => !ruleFolders(context).includes(path))
      .map((path) => [`${to}/${basename(path)}`, decodeText(readIfPresent(path) ?? Buffer.alloc(0))]);
  return Object.fromEntries([
    ...rules(project, 'project/.toolkit/rules'),
    ...rules(user, 'packs/hooks/rules'),
    ...chosenModes(context).items.map(({ id, text }) => [`packs/hooks/modes/${id}.md`, text]),
  ]);
}
