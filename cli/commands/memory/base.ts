import { Args, Flags } from '@oclif/core';
import type { Note, Notes, PastTasks } from '../../../packs/memory/index.ts';
import { printable } from '../../views/text.ts';
import { ToolkitCommand } from '../base.ts';

export const idArg = Args.string({ required: true, description: "The note's id", ignoreStdin: true });
export const allFlag = Flags.boolean({ summary: "Include other projects' notes" });
export const userFlag = Flags.boolean({ summary: 'For you, in every project, and not for this project alone' });

export abstract class MemoryCommand extends ToolkitCommand {
  static override pack: string | undefined = 'memory';

  protected async open(options?: ConstructorParameters<typeof Notes>[1]): Promise<Notes> {
    const { Notes } = await import('../../../packs/memory/index.ts');
    return new Notes(this.context, options);
  }

  protected async tasksOf(notes: Notes): Promise<PastTasks> {
    const { PastTasks } = await import('../../../packs/memory/index.ts');
    return new PastTasks(notes, this.context.config());
  }

  /** Notes may come from anywhere, so they cannot be let loose on a terminal. */
  protected override print(lines: readonly string[]): void {
    super.print(lines.map((line) => printable(line.replaceAll('\r\n', '\n'))));
  }

  protected async asJson(notes: Notes): Promise<(note: Note) => object> {
    const { missingFiles, rowOf } = await import('../../../packs/memory/index.ts');
    return (note) => {
      const missing = missingFiles(notes, note);
      return { ...rowOf(note, { withProject: true }), stale: missing.length > 0, missingFiles: missing };
    };
  }
}
