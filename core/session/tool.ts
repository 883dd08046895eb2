import type * as v from 'valibot';
import type { PackContext } from './context.ts';

/** An image or a document, as a tool's answer. `name` tells it from others. */
export interface MediaAnswer {
  name: string;
  mediaType: string;
  content: Buffer;
}

/** A tool that a pack offers through the MCP server. */
export interface PackTool<Input = unknown> {
  name: string;
  description: string;
  readOnly: boolean;
  /** Asks the host not to hide the tool behind its tool search. */
  alwaysLoad?: boolean;
  /** Asks the host to pass on results up to this length. */
  maxCharacters?: number;
  input: v.GenericSchema<unknown, Input>;
  /** Nothing structured, since hosts show either text or structured content and never both. */
  call(input: Input, context: PackContext): Promise<string | MediaAnswer>;
}

export function defineTool<Input>(tool: PackTool<Input>): PackTool {
  return tool as PackTool;
}
