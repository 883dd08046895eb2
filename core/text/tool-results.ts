import { ToolkitError } from '../errors.ts';

export interface McpResult {
  content?: readonly { type: string; text?: string; uri?: string; mimeType?: string; resource?: { text?: string } }[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** What is not text is named, so that the model knows that there was more. */
export function textOfResult({ content = [], structuredContent }: McpResult): string {
  if (content.length === 0 && structuredContent !== undefined) return JSON.stringify(structuredContent);
  return content
    .map(
      ({ type, text, resource, uri, mimeType }) =>
        text ?? resource?.text ?? `[${type}: ${uri ?? mimeType ?? 'not text'}]`,
    )
    .join('\n');
}

/** Lists the tools that exist, so that the model can correct its call. */
export function unknownTool(name: string, tools: readonly { name: string }[]): ToolkitError {
  const names = tools.map((tool) => tool.name).join(', ');
  return new ToolkitError(`There is no tool named "${name}". The tools are: ${names || 'none'}.`);
}
