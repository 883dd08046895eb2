// Somebody else's MCP server: its one tool answers with the result that it is given as arguments.
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const echo = { name: 'echo', inputSchema: { type: 'object' }, _meta: { 'anthropic/alwaysLoad': true } };
const server = new Server({ name: 'other', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({ tools: [echo] }));
server.setRequestHandler('tools/call', ({ params }) => params.arguments);
await server.connect(new StdioServerTransport());
