import type { Tool as ListedTool } from '@modelcontextprotocol/server';
import { toJsonSchema } from '@valibot/to-json-schema';
import type { PackTool } from './tool.ts';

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
