import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../core/errors.ts';
import { MAX_RESULT_BYTES, type Outcome } from '../../core/kernel/dispatch.ts';
import type { ToolResultEvent } from '../../core/kernel/events.ts';
import { PackSession } from '../../core/session/session.ts';
import type { Context } from '../../engines/context.ts';
import { packLoaders } from '../../packs/registry.ts';

export interface Filtered {
  bytes: Buffer;
  /** Why the output never reached dispatch. */
  bypass?: string;
  dispatched?: { event: ToolResultEvent; outcome: Outcome };
}

/** Takes a command's output through the same dispatch as a hook does. On any fault of ours it passes whole. */
export class OutputFilter {
  readonly session: PackSession;
  private readonly context: Context;
  private readonly command: string;

  constructor(context: Context, command: string) {
    this.context = context;
    this.command = command;
    this.session = new PackSession(context.home, context.project, packLoaders, context.env);
  }

  async apply(input: Buffer, failed: boolean): Promise<Filtered> {
    if (input.length > MAX_RESULT_BYTES) return { bytes: input, bypass: 'it is over the size limit' };
    if (!isUtf8(input)) return { bytes: input, bypass: 'it is not UTF-8' };
    const text = input.toString();
    const event: ToolResultEvent = {
      type: 'tool-result',
      origin: { host: 'cli', session: '', project: this.context.project },
      call: { id: '', name: 'filter', kind: 'shell', subject: this.command },
      result: { text, failed },
    };
    const warn = (reason: string): void => this.context.warn(`The output passes whole: ${reason}`);
    try {
      const outcome = await this.session.dispatch(event);
      for (const { action, reason } of outcome.rows) if (action === 'error') warn(reason);
      const { replacement } = outcome;
      const bytes = replacement === undefined ? input : Buffer.from(replacement + (text.endsWith('\n') ? '\n' : ''));
      return { bytes, dispatched: { event, outcome } };
    } catch (error) {
      warn(messageOf(error));
      return { bytes: input, bypass: messageOf(error) };
    }
  }

  [Symbol.dispose](): void {
    this.session.close();
  }
}
