import { basename, join, resolve } from 'node:path';
import { ToolkitError } from '../../core/errors.ts';
import { pathWithin } from '../../core/system/files/paths.ts';
import type { ReadDenial } from '../../hosts/read-denial.ts';
import { realPathOf } from './files/root.ts';
import { withoutSecrets } from './files/secrets.ts';
import { type SkipReason, skipByName, skipByText } from './files/skip.ts';
import { type LoadedText, loadText } from './files/text.ts';
import { isVersionControl } from './files/walk.ts';

const MAX_READ_BYTES = 64 * 1024 * 1024;
const OWN_TOOL = "If you need it, use the host's own read tool, which applies the user's rules.";
const REFUSALS: Partial<Record<SkipReason, string>> = {
  secret: 'is likely to hold a secret',
  binary: 'is not text',
  'too large': 'is larger than 64 MB',
};

function refusal(what: string, rule: string | undefined): ToolkitError {
  return new ToolkitError(`${what}, by ${rule}.`, { next: 'Only the user can change that.' });
}

/** What may be shown of one root. Our tools run without a prompt, so they show no more than the host would. */
export class ReadAccess {
  private readonly root: string;
  private readonly project: string;
  private readonly denial: ReadDenial;
  private readonly visibility = new Map<string, boolean>();

  constructor(root: string, project: string, denial: ReadDenial) {
    this.root = root;
    this.project = project;
    this.denial = denial;
  }

  readonly isVisible = (path: string): boolean => {
    if (!this.visibility.has(path)) this.visibility.set(path, this.ruleAgainst(path) === undefined);
    return this.visibility.get(path) as boolean;
  };

  /** An empty answer would hide that the rules leave nothing to answer from. */
  assertAnyVisible(files: Iterable<{ path: string }>): void {
    let hidden: string | undefined;
    for (const { path } of files) {
      if (this.isVisible(path)) return;
      hidden = path;
    }
    if (hidden) throw refusal('No file here may be read', this.ruleAgainst(hidden));
  }

  /** The path from the root, with links resolved. Both the name and what it leads to have to be allowed. */
  locate(named: string): string {
    if (named.includes('\0'))
      throw new ToolkitError('A path cannot hold a NUL character.', { next: 'Correct the path.' });
    const asNamed = resolve(this.root, named);
    const path = pathWithin(this.root, realPathOf(asNamed));
    if (path === undefined)
      throw new ToolkitError(`${named} is outside the root, ${this.root}.`, { next: 'Give a path inside it.' });
    for (const each of [pathWithin(this.root, asNamed) ?? path, path]) {
      // The root itself has an empty path. The rules apply to each file that is listed in it.
      const rule = each && this.ruleAgainst(each);
      if (rule) throw refusal(`${named} may not be read`, rule);
      if (isVersionControl(each)) throw new ToolkitError(`${named} belongs to version control.`, { next: OWN_TOOL });
    }
    return path;
  }

  /** `path` is one that `locate` gave. Ignored and generated files can be read, though they are not indexed. */
  text(path: string): string {
    const name = basename(path);
    const byName = skipByName(name);
    const { text, skip }: LoadedText =
      byName && byName in REFUSALS ? { skip: byName } : loadText(join(this.root, path), MAX_READ_BYTES);
    if (text !== undefined && skipByText(name, text) !== 'secret') return withoutSecrets(name, text);
    throw new ToolkitError(`${path} ${REFUSALS[skip ?? 'secret'] ?? 'cannot be read'}.`, { next: OWN_TOOL });
  }

  /** A rule about a file of the project also covers its copy in another worktree. */
  private ruleAgainst(path: string): string | undefined {
    return (
      this.denial(join(this.root, path)) ??
      (this.root === this.project ? undefined : this.denial(join(this.project, path)))
    );
  }
}
