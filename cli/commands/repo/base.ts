import { dirname, resolve } from 'node:path';
import { Flags } from '@oclif/core';
import { Config } from '../../../core/config/config.ts';
import { installedFile } from '../../../core/installation/pack-files.ts';
import { projectRoot } from '../../../core/system/project.ts';
import type { RepoOptions } from '../../../packs/graph/index.ts';
import { encoding } from '../../../packs/graph/index.ts';
import { printable } from '../../views/text.ts';
import { ToolkitCommand } from '../base.ts';
import { rootFlag, scopeFlags } from '../graph/base.ts';

export const placeFlags = { ...scopeFlags, ...rootFlag };
export const depthFlag = {
  'module-depth': Flags.integer({
    summary: 'Folders of a path that name its module (default: 2)',
    helpValue: 'N',
    min: 1,
  }),
};
export const historyFlags = {
  'no-git': Flags.boolean({ summary: 'Skip history' }),
  'max-commits': Flags.integer({ summary: 'Commits of history to read (default: 1000)', helpValue: 'N', min: 1 }),
};
export const payloadFlags = {
  budget: Flags.integer({ summary: 'Tokens of code, headers included', helpValue: 'N', required: true, min: 1 }),
  task: Flags.string({ summary: 'Put first what this task is likely to need', helpValue: 'TEXT' }),
};
export const outFile = (what: string) => ({
  out: Flags.string({ summary: `Write ${what} to this file`, helpValue: 'FILE' }),
});

interface SharedFlags {
  root?: string;
  include?: string[];
  exclude?: string[];
  out?: string;
  'no-git'?: boolean;
  'max-commits'?: number;
  'module-depth'?: number;
}

export abstract class RepoCommand extends ToolkitCommand {
  static override pack = 'graph';

  protected options(flags: SharedFlags): RepoOptions & { out?: string } {
    const { home, env, project } = this.context;
    const root = flags.root === undefined ? project : resolve(flags.root);
    return {
      root,
      grammars: dirname(dirname(installedFile(home, 'graph', 'vendor/web-tree-sitter/web-tree-sitter.wasm'))),
      encoding: Config.load(home, projectRoot(root), env).get(encoding),
      include: flags.include,
      exclude: flags.exclude,
      git: !flags['no-git'],
      maxCommits: flags['max-commits'],
      moduleDepth: flags['module-depth'],
      out: flags.out,
    };
  }

  /** An agent may run these commands, so a bundle holds nothing that a host keeps from its own read tool. */
  protected async denial(root: string): Promise<(path: string) => boolean> {
    const { loadReadDenial } = await import('../../../hosts/read-denial.ts');
    const ruleAgainst = (await loadReadDenial([projectRoot(root)], this.context.env))();
    return (path) => ruleAgainst(path) !== undefined;
  }

  /** A pipe gets the exact bytes. */
  protected emit(text: string): void {
    if (!this.jsonEnabled()) process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  }

  /** Prints `text`, or says that it went to the file `out`. */
  protected deliver(text: string, out: string | undefined): void {
    this.emit(out === undefined ? text : `Wrote ${out}.\n`);
  }

  protected warnOf(warnings: readonly { message: string }[]): void {
    for (const { message } of warnings) this.context.warn(message);
  }
}
