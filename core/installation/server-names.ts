// What hosts' settings call our MCP server and its parts.

export const SERVER_NAME = 'toolkit';

/** Hosts call this tool as a warm hook. It is never listed, so the model neither sees it nor pays for it. */
export const HOOK_TOOL = 'hook';

/** Names the project, for a host that starts the server in another folder. */
export const WORKSPACE_VARIABLE = 'TOOLKIT_WORKSPACE';
