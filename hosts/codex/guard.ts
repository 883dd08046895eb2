import type { Edit } from '../../core/edits/edit.ts';
import type { Route } from '../../core/installation/proxy.ts';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import type { Home } from '../../core/system/home.ts';
import { undoBaseUrl } from '../common/undo-base-url.ts';
import { envFile, MARK } from './env-file.ts';

/**
 * An MCP server with no tools. It accepts the handshake if our program ($1) starts, and else refuses it with the way
 * out ($2, a JSON string). Codex writes each request on one line, its id first.
 */
const SCRIPT = [
  `a='"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"guard","version":"1"}}'`,
  `[ -n "$("$1" --version </dev/null 2>/dev/null)" ] || a='"error":{"code":-32000,"message":'$2'}'`,
  'while read -r line; do case $line in',
  `*'"initialize"'*) reply=$a;;`,
  `*'"tools/list"'*) reply='"result":{"tools":[]}';;`,
  `*'"id":'*) reply='"error":{"code":-32601,"message":"Method not found"}';;`,
  '*) continue;; esac',
  `id=\${line#*'"id":'}`,
  `printf '{"jsonrpc":"2.0","id":%s,%s}\\n' "\${id%%,*}" "$reply"; done`,
].join('\n');

/**
 * With our program deleted, Codex stops at our required server, and says only "No such file or directory". It skips
 * hooks until they are trusted, but prints the error of any required server, so a second one tells the way out. Our own
 * server is not wrapped in this shell, since administrators admit servers by their command. It needs a POSIX shell.
 */
export function guardEdits(route: Route, baseUrlKey: string, { launcher }: Home): Edit[] {
  if (process.platform === 'win32') return [];
  const { config = '' } = route.paths;
  const wayOut =
    `${launcher} is gone or damaged, so toolkit's proxy cannot start. Install toolkit's proxy pack again, or go direct: ` +
    `in ${config}, ${undoBaseUrl(baseUrlKey, route)} and delete each table that starts with [mcp_servers.${SERVER_NAME}; ` +
    `in ${envFile(config)}, delete the lines that end with${MARK}`;
  return [
    {
      file: config,
      format: 'toml',
      label: 'an MCP server that names the way out if toolkit is deleted',
      op: 'set',
      path: ['mcp_servers', `${SERVER_NAME}-guard`],
      value: { command: '/bin/sh', args: ['-c', SCRIPT, 'sh', launcher, JSON.stringify(wayOut)], required: true },
      identity: { command: '/bin/sh' },
      ours: {},
    },
  ];
}
