import { type Fields, fields, list, text } from '../../../core/transcripts/fields.ts';

const CLOSED = /^(?:completed|done|cancell?ed|deleted)$/;

/** The agent's to-do list, told by the shape of its calls: hosts send the whole list, or one task at a time. */
export class Todos {
  private items = new Map<string, string>();

  note(input: Fields, answer: string): void {
    const whole = input.todos ?? input.plan;
    if (Array.isArray(whole)) {
      const open = list(whole)
        .map(fields)
        .filter(({ status }) => !CLOSED.test(text(status)));
      this.items = new Map(open.map((item, at) => [`at ${at}`, text(item.content ?? item.step ?? item.description)]));
    } else if (input.taskId !== undefined) {
      const id = String(input.taskId);
      if (CLOSED.test(text(input.status))) this.items.delete(id);
      else if (text(input.subject)) this.items.set(id, text(input.subject));
    } else {
      const id = /^Task #(\w+) created/.exec(answer)?.[1];
      if (id) this.items.set(id, text(input.subject));
    }
  }

  get open(): string[] {
    return [...this.items.values()].filter(Boolean);
  }
}
