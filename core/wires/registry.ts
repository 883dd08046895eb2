import { anthropicMessages } from './anthropic/wire.ts';
import { gemini } from './gemini.ts';
import { openaiChat } from './openai/chat.ts';
import { openaiResponses } from './openai/responses.ts';
import type { Wire } from './wire.ts';

export const wires: readonly Wire[] = [anthropicMessages, openaiResponses, openaiChat, gemini];

export function wireFor(path: string): Wire | undefined {
  return wires.find((wire) => wire.serves(path));
}
