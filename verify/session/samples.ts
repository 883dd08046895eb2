// A little of what a user has, so that commands have something to work on.
import { execaSync } from 'execa';

const reply = {
  id: 'msg_1',
  role: 'assistant',
  model: 'claude-sonnet-4-5',
  content: [{ type: 'text', text: 'Done.' }],
  usage: { input_tokens: 10, cache_creation_input_tokens: 900, cache_read_input_tokens: 0, output_tokens: 5 },
};

const transcript = [
  { type: 'user', uuid: 'u1', message: { role: 'user', content: 'Run the tests.' } },
  { type: 'assistant', uuid: 'u2', parentUuid: 'u1', requestId: 'req_1', message: reply },
].map((row) => `${JSON.stringify({ ...row, sessionId: 'sample', timestamp: '2026-01-01T00:00:00.000Z' })}\n`);

export const HOME_FILES: Readonly<Record<string, string>> = {
  '.claude/settings.json': '{\n  "permissions": { "allow": ["Bash(ls)"] }\n}\n',
  '.claude/projects/sample/sample.jsonl': transcript.join(''),
};

export const PROJECT_FILES: Readonly<Record<string, string>> = {
  '.git/HEAD': 'ref: refs/heads/main\n',
  'README.md': '# Sample\n',
  'src/main.ts': 'export function add(a: number, b: number) {\n  return a + b;\n}\n\nconsole.log(add(1, 2));\n',
};

/** With a commit, the commands that read history get as far as starting git. Without git, the report says where they stop. */
export function commitAll(project: string, home: string): void {
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const author = ['-c', 'user.name=sample', '-c', 'user.email=sample@example.com'];
  for (const args of [['init'], ['add', '--all'], [...author, 'commit', '--message', 'Sample']]) {
    execaSync('git', args, { cwd: project, env, extendEnv: false, reject: false });
  }
}

export const INPUT: string = 'a line of output that repeats\n'.repeat(200);
