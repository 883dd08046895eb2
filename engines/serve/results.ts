import type { CallToolResult } from '@modelcontextprotocol/server';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import type { MediaAnswer } from '../../core/session/tool.ts';

/** A tool's answer as MCP carries it. */
export function resultOf(answer: string | MediaAnswer): CallToolResult {
  if (typeof answer === 'string') return { content: [{ type: 'text', text: answer.toWellFormed() }] };
  const { name, mediaType: mimeType } = answer;
  const data = answer.content.toString('base64');
  if (mimeType.startsWith('image/')) return { content: [{ type: 'image', mimeType, data }] };
  return { content: [{ type: 'resource', resource: { uri: `${SERVER_NAME}:${name}`, mimeType, blob: data } }] };
}
