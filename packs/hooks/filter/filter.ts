export interface Filter {
  name: string;
  /** `undefined` when there is nothing to leave out. `omitted` goes into the notice. */
  apply(lines: readonly string[], maxBytes: number): { lines: string[]; omitted: string } | undefined;
}

export const ERROR_LINE = /error|fail|fatal|panic|exception|traceback|denied|refused|not ok|[✗✕✘×]/i;
