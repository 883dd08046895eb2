// What the user of every frozen data dir had and did. Add to it, and never change what is here: old fixtures hold it.

export const HOST_FILES = {
  '.claude/settings.json': '{\r\n\t"model": "opus"\r\n}\r\n',
  '.codex/config.toml': '# Mine.\nmodel = "gpt-5.5"\n',
  '.config/opencode/opencode.jsonc': '{\n  // Mine.\n  "share": "disabled",\n}\n',
  '.gemini/settings.json': '{ "general": { "enableAutoUpdate": false } }',
};

export const GIT_CONFIG = '[remote "origin"]\n\turl = https://example.com/team/shop.git\n';

export const SETTINGS = { 'archive.max_days': 36_500, 'hooks.filter.max_bytes': 9000 };

export const COMMAND = 'npm run build';
export const OUTPUT = `${'building café 缓存 🙂\r\n'.repeat(400)}done\n`;

export const NOTE = 'Deploys wait for the 缓存 warm-up job.\nIt takes 5" of patience.';

const usage = { input_tokens: 10, cache_creation_input_tokens: 900, cache_read_input_tokens: 70, output_tokens: 5 };
const reply = { id: 'msg_1', role: 'assistant', model: 'claude-sonnet-4-5', content: [], usage };

/** Read once, and then deleted by its host. */
export const TRANSCRIPT = {
  path: '.claude/projects/shop/one.jsonl',
  text: `${JSON.stringify({ type: 'assistant', uuid: 'u1', sessionId: 'one', timestamp: '2026-01-01T00:00:00.000Z', message: reply })}\n`,
};

/** The provider's answer to the one request that went through the proxy. */
export const RELAYED = { id: 'msg_2', model: 'claude-sonnet-4-5', usage: { input_tokens: 7000, output_tokens: 3 } };

/** Names the folder that a fixture was made in, which its files mention. */
export const ROOT_FILE = 'root.txt';

/** What only some versions store. A fixture lists those that it holds in `PARTS_FILE`; one without the file holds none. */
export const PARTS_FILE = 'parts.json';

/** Kept by the user, and read by a later command. */
export const SAVED = { record: 'run.json', baseline: 'baseline.json', tasks: 'bench.toml' };

export const SOURCE = { path: '../project/price.js', text: 'export const price = (n) => (n > 9 ? n - 1 : n);\n' };

export const TASKS = `host = "claude"
model = "claude-sonnet-4-5"
repeats = 1
arms = [{ name = "plain" }, { name = "twin" }]
tasks = [{ name = "idle", repo = "../tasks", prompt = "Make the mark.", check = "test -f mark" }]
`;
