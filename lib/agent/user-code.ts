// Checks what an embedder's hooks and tools return or throw. They may be plain JavaScript, so types prove nothing.
import { explanationOf, ToolkitError } from '../../core/errors.ts';
import type { CallStep } from './envelope.ts';
import type { AfterAnswer, BeforeAnswer } from './hooks.ts';

const ACTIONS = { before: ['continue', 'replace', 'skip', 'terminate'], after: ['continue', 'replace', 'terminate'] };

/** A misspelt action must not let the call through. */
export function checkAnswer(phase: CallStep['phase'], answer: BeforeAnswer | AfterAnswer): void {
  if (!ACTIONS[phase].includes(answer.action))
    throw new ToolkitError(`Its action is "${answer.action}", not one of ${ACTIONS[phase].join(', ')}.`);
  const isWhole = phase === 'before' ? 'input' in answer : 'text' in answer && typeof answer.text === 'string';
  if (answer.action === 'replace' && !isWhole)
    throw new ToolkitError(`Its "replace" has no ${phase === 'before' ? 'input' : 'text'}.`);
}

/** Anything can be thrown, and describing it must not throw in turn. */
export function describeThrown(thrown: unknown): string {
  try {
    const isPlain = typeof thrown === 'object' && !(thrown instanceof Error);
    return (isPlain ? JSON.stringify(thrown) : explanationOf(thrown)) || 'It failed, and gave no reason.';
  } catch {
    return 'It failed with a value that cannot be shown.';
  }
}
