import { hash } from 'node:crypto';
import type { Excludes } from '../../../core/kernel/exclusions.ts';
import type { TranscriptEvent } from '../../../core/transcripts/events.ts';
import { ASSENT, excerpt, filesChangedBy, shortPath } from '../excerpts.ts';

/** A request of the user's, and what came of it. */
export interface PastTask {
  id: string;
  at: number;
  request: string;
  /** The agent's final answer. Empty if there was none, or if it may quote an excluded call. */
  outcome: string;
  files: string[];
}

export const TASK_ID = /^task-[0-9a-f]{10}$/;
const KEPT = { tasks: 200, files: 30 };
const LENGTH = { request: 500, outcome: 1000 };

interface Open {
  at: number;
  answer: string;
  files: Set<string>;
  hasExcludedCall?: boolean;
}

/** Follows one conversation, task by task. */
export class TaskCollector {
  /** By request, since a host writes a request again when it compacts. */
  private readonly tasks = new Map<string, Open>();
  private readonly inputs = new Map<string, string>();
  private readonly excludes: Excludes;
  private current: Open | undefined;
  /** What a host makes the model say around a summary is no answer to the user. */
  private isSettled = false;

  constructor(excludes: Excludes) {
    this.excludes = excludes;
  }

  add(event: TranscriptEvent): void {
    const { current } = this;
    if (event.type === 'text' && event.role === 'user') this.start(event.text.trim(), event.at);
    if (!current) return;
    if (event.type === 'compaction') this.isSettled = current.answer !== '';
    else if (event.type === 'text' && event.role === 'assistant' && !this.isSettled) {
      current.answer = event.text.trim() || current.answer;
    } else if (event.type === 'call') {
      current.answer = '';
      this.isSettled = false;
      if (this.excludes(event.call, event.input)) current.hasExcludedCall = true;
      else if (event.call.kind === 'edit') this.inputs.set(event.call.id, event.input);
    } else if (event.type === 'result' && !event.result.failed) {
      const input = this.inputs.get(event.call.id);
      for (const file of input === undefined ? [] : filesChangedBy(event.call, input)) current.files.add(file);
    }
  }

  /** Redacted, with paths given from `root`. A fork copies a task with its time, so it gets the same id. */
  collected(root: string): PastTask[] {
    return [...this.tasks]
      .filter(([, { answer, files }]) => answer !== '' || files.size > 0)
      .slice(-KEPT.tasks)
      .map(([text, { at, answer, files, hasExcludedCall }]) => {
        const request = excerpt(text, LENGTH.request);
        return {
          id: `task-${hash('sha256', `${root} ${at} ${request}`).slice(0, 10)}`,
          at: at || Date.now(),
          request,
          outcome: hasExcludedCall ? '' : excerpt(answer, LENGTH.outcome),
          files: [...files].slice(0, KEPT.files).map((file) => shortPath(file, root)),
        };
      });
  }

  private start(request: string, at: number): void {
    this.isSettled = false;
    if (request === '' || ASSENT.test(request)) return;
    this.current = this.tasks.get(request) ?? { at, answer: '', files: new Set() };
    this.tasks.set(request, this.current);
  }
}
