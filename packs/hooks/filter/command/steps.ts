import { MAX_COMMAND_LENGTH, type Pipeline, parseCommand, programWords } from '../../../../core/kernel/command.ts';
import type { FilteredCall } from '../filter.ts';
import { isFileUrl, type OutputKind, outputKindOf } from './output-kind.ts';

/** A part of a command: what it prints, or the line that an `echo` puts between two parts. */
export type CommandStep = OutputKind | { marker: string };

const LOOP = /^(?:for|while|until|function)$/;
const CAPTURES_FILE = /(?:\$\(|`) ?(?:<|(?:cat|head|tail|sed|awk|jq|git (?:show|diff|cat-file))\b(?! ?<<))/;
const READING_TOOL = /read|file|content|source|blob|snippet|diff|patch/i;

function stepsOfPipeline(
  pipeline: Pipeline,
  { loops, captures }: { loops: boolean; captures: boolean },
): CommandStep[] {
  const words = programWords(pipeline.stages[0]?.words ?? []);
  const program = words[0];
  const prints = outputKindOf(pipeline);
  if ((program !== 'echo' && program !== 'printf') || prints.length === 0) return prints;
  const text = words.slice(1).join(' ');
  if (/[$`]/.test(text)) return captures ? ['content'] : [];
  if (pipeline.stages.length > 1) return prints;
  return program === 'echo' && text !== '' && !loops && !pipeline.fallback ? [{ marker: text }] : [];
}

/** What a call prints, in order. */
export function stepsOf({ kind, name, subject }: FilteredCall): CommandStep[] {
  if (kind === 'search') return ['matches'];
  if (kind === 'web') return [isFileUrl(subject) ? 'content' : 'output'];
  if (kind === 'mcp') return [READING_TOOL.test(name.split('__').at(-1) ?? name) ? 'content' : 'output'];
  if (kind !== 'shell' || subject.length > MAX_COMMAND_LENGTH) return ['content'];
  const pipelines = parseCommand(subject);
  const loops = pipelines.some(({ stages }) =>
    stages.some(({ words }) => words.slice(0, 2).some((word) => LOOP.test(word))),
  );
  const traits = { loops, captures: CAPTURES_FILE.test(subject) };
  return pipelines.flatMap((pipeline) => stepsOfPipeline(pipeline, traits));
}
