import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { keepFresh } from '../../core/system/files/fresh.ts';
import { isWithin, pathWithin } from '../../core/system/files/paths.ts';
import { readIfPresent } from '../../core/system/files/read.ts';
import { decodeText } from '../../core/text/decode.ts';
import type { ReadRule } from '../read-rules.ts';
import { coveredBy } from './path-patterns.ts';

/** A file of `.gitignore` syntax at a project's root, with which a user keeps files from the agent. */
export function ignoreFileRule(project: string, file: string): ReadRule[] {
  const bytes = readIfPresent(file);
  return bytes ? [{ source: `a line of ${file}`, covers: coveredBy(project, decodeText(bytes)) }] : [];
}

/** For a host that will not read what git ignores. The nearest file that mentions a path decides. */
export function gitIgnoreRule(project: string): ReadRule {
  const matchers = new Map<string, () => Ignore>();
  const matcherIn = (folder: string): Ignore => {
    const file = join(folder, '.gitignore');
    const read = (): Ignore =>
      ignore({ ignorecase: false, allowRelativePaths: true }).add(decodeText(readIfPresent(file) ?? Buffer.alloc(0)));
    const fresh = matchers.get(folder) ?? keepFresh([file], read);
    matchers.set(folder, fresh);
    return fresh();
  };
  return {
    source: 'a .gitignore file, which the host obeys when it reads',
    isGeneral: true,
    covers(path) {
      for (let inner = path; inner !== project && isWithin(project, inner); inner = dirname(inner)) {
        const folder = dirname(inner);
        const { ignored, unignored } = matcherIn(folder).test(pathWithin(folder, path) as string);
        if (ignored || unignored) return ignored;
      }
      return false;
    },
  };
}
