import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { messageOf, ToolkitError } from '../errors.ts';
import { type McpResult, textOfResult } from '../text/tool-results.ts';
import type { Env } from './home.ts';

const TIMEOUT_MS = 20_000;

export interface ServerCommand {
  command: string;
  args: readonly string[];
  env?: Env;
}

export interface ServerConnection extends AsyncDisposable {
  toolNames(): Promise<string[]>;
  /** The tool's text. A result marked as an error is thrown. */
  call(name: string, input: Record<string, unknown>): Promise<string>;
}

/** Starts an MCP server as a host would. */
export async function connectToServer(
  server: ServerCommand,
  cwd: string,
  env: Env,
  name = 'toolkit-status',
): Promise<ServerConnection> {
  const client = new Client({ name, version: '1' });
  const transport = new StdioClientTransport({
    command: server.command,
    args: [...server.args],
    env: { ...env, ...server.env } as Record<string, string>,
    cwd,
    stderr: 'ignore',
  });
  const options = { timeout: TIMEOUT_MS };
  try {
    await client.connect(transport, options);
  } catch (cause) {
    await transport.close();
    throw new ToolkitError(`the MCP server ${server.command} did not start (${messageOf(cause)})`, { cause });
  }
  return {
    toolNames: async () => (await client.listTools({}, options)).tools.map((tool) => tool.name),
    async call(name, input) {
      const result = await client.callTool({ name, arguments: input }, options);
      const text = textOfResult(result as McpResult);
      if (result.isError) throw new ToolkitError(`the ${name} tool failed: ${text}`);
      return text;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
