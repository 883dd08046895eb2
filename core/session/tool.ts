import type * as v from 'valibot';
import type { PackContext } from './context.ts';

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
  /** Returns text only, since hosts show either text or structured content and never both. */
  call(input: Input, context: PackContext): Promise<string>;
}

export function defineTool<Input>(tool: PackTool<Input>): PackTool {
  return tool as PackTool;
}
