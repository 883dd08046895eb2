import { ToolkitCommand } from './base.ts';

export class McpCommand extends ToolkitCommand {
  static override summary = "Serve the installed packs' tools over MCP on stdio";
  static override description = 'Hosts start this by themselves. The project is the working directory.';
  static override examples = ['<%= config.bin %> mcp'];
  static override enableJsonFlag = false;

  async run(): Promise<void> {
    await this.parse(McpCommand);
    await (await import('../mcp-server.ts')).runServer();
  }
}
