import { type CallToolResult, type Tool as ListedTool, Server } from '@modelcontextprotocol/server';
import { toJsonSchema } from '@valibot/to-json-schema';
import { explanationOf } from '../../core/errors.ts';
import type { PackSession } from '../../core/session/session.ts';
import { HOOK_TOOL, type PackTool, SERVER_NAME } from '../../core/session/tool.ts';
import { unknownTool } from '../../core/text/tool-results.ts';
import { validate } from '../../core/text/validate.ts';
import { hosts } from '../../hosts/registry.ts';
import { answerHook } from './hook.ts';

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
    return callTool(session, name, input);
  });
  return server;
}

/** Each tool bounds its own answer, and the host's hooks see it afterwards. */
async function callTool(session: PackSession, name: string, input: unknown): Promise<CallToolResult> {
  try {
    const tools = await session.tools();
    const tool = tools.find((one) => one.name === name);
    if (!tool) throw unknownTool(name, tools);
    return textResult(await tool.call(validate(tool.input, input, `The input of ${name}`), session.context));
  } catch (error) {
    return { ...textResult(explanationOf(error)), isError: true };
  }
}

function textResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text: text.toWellFormed() }] };
}

export function listingOf(tool: PackTool): ListedTool {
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
