import { ToolkitError } from '../../core/errors.ts';
import { type McpResult, textOfResult } from '../../core/text/tool-results.ts';
import type { InputSchema, Tool } from './tool.ts';

/** The part of an MCP client that is used. The official SDK's `Client` has it. */
export interface McpClient {
  listTools(params?: { cursor?: string }): Promise<{
    tools: readonly { name: string; description?: string; inputSchema: object }[];
    nextCursor?: string;
  }>;
  callTool(params: { name: string; arguments?: Record<string, unknown> }): Promise<object>;
}

/** A connected server's tools, each named `prefix` and then its own name. */
export async function mcpTools(client: McpClient, { prefix = '' }: { prefix?: string } = {}): Promise<Tool<unknown>[]> {
  const tools: Tool<unknown>[] = [];
  const seen = new Set<string | undefined>();
  for (let cursor: string | undefined; !seen.has(cursor); ) {
    seen.add(cursor);
    const page = await client.listTools(cursor === undefined ? undefined : { cursor });
    for (const { name, description = '', inputSchema } of page.tools) {
      const run = async (input: unknown): Promise<string> => {
        const result: McpResult = await client.callTool({ name, arguments: input as Record<string, unknown> });
        if (result.isError) throw new ToolkitError(textOfResult(result) || `${name} failed.`, { cause: result });
        return textOfResult(result);
      };
      // MCP allows dots in a name, and models' APIs do not.
      const offered = `${prefix}${name}`.replaceAll(/[^\w-]/g, '_');
      tools.push({ name: offered, description, inputSchema: inputSchema as InputSchema, kind: 'mcp', run });
    }
    cursor = page.nextCursor;
  }
  return tools;
}
