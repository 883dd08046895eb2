import { type CallToolResult, type Tool as ListedTool, Server } from '@modelcontextprotocol/server';
import { toJsonSchema } from '@valibot/to-json-schema';
import { messageOf, nextStepFor, ToolkitError } from '../errors.ts';
import { answerHook } from '../hosts/answer.ts';
import { hosts } from '../hosts/registry.ts';
import type { PackSession } from '../packs/session.ts';
import { validate } from '../validate.ts';
import { HOOK_TOOL, SERVER_NAME, type Tool } from './tool.ts';

/** The one MCP server: the installed packs' tools, and the unlisted tool that hosts call as a hook. */
export function createServer(session: PackSession, version: string): Server {
  const server = new Server({ name: SERVER_NAME, version }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler('tools/list', async () => {
    const client = server.getClientVersion()?.name ?? '';
    const host = Object.keys(hosts).find((name) => hosts[name]?.mcpClient.test(client));
    if (host) session.noteCall(host, 'server');
    return { tools: (await session.tools()).map(listingOf) };
  });
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: input = {} } }) => {
    if (name === HOOK_TOOL) return textResult(await answerHook(String(input.host), input, () => session));
    try {
      return textResult(await callTool(session, name, input));
    } catch (error) {
      return { ...textResult([messageOf(error), nextStepFor(error)].filter(Boolean).join(' ')), isError: true };
    }
  });
  return server;
}

async function callTool(session: PackSession, name: string, input: unknown): Promise<string> {
  const tool = (await session.tools()).find((candidate) => candidate.name === name);
  if (!tool) throw new ToolkitError(`No installed pack has a tool named "${name}".`);
  return tool.call(validate(tool.input, input, `The input of ${name}`), session.context);
}

function textResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

export function listingOf(tool: Tool): ListedTool {
  const { $schema: _dialect, ...inputSchema } = toJsonSchema(tool.input, { errorMode: 'ignore' });
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: inputSchema as ListedTool['inputSchema'],
    // Unless it says otherwise, a tool that writes is taken to destroy. None of ours can delete anything.
    annotations: {
      readOnlyHint: tool.readOnly,
      ...(!tool.readOnly && { destructiveHint: false }),
      openWorldHint: false,
    },
    _meta: { 'anthropic/alwaysLoad': tool.alwaysLoad, 'anthropic/maxResultSizeChars': tool.maxCharacters },
  };
}
