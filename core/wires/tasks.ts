import type { Item } from './items.ts';

/** Counts the tasks of a history. One ends where the model answers without a call, and the user speaks next. */
export class TaskCounter {
  task = 1;
  private hasAnswered = false;

  see(item: Item): void {
    if (item.is !== 'other') this.hasAnswered = false;
    else if (item.byModel) this.hasAnswered = true;
    else if (item.byUser && this.hasAnswered) {
      this.task++;
      this.hasAnswered = false;
    }
  }
}
