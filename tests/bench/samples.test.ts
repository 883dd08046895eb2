import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTaskFile } from '../../engines/abtest/plan/task-file.ts';
import { MIN_TASKS } from '../../engines/abtest/score/report.ts';
import { Sandbox } from '../harness/sandbox.ts';

const SOLUTIONS = {
  rounding: `sed -i.old 's|$(($1 \\* (100 + $2) /|$((($1 * (100 + $2) + 50) /|' lib/money.sh`,
  'leap-years': `echo 'is_leap_year() { [ $(($1 % 4 == 0 && $1 % 100 != 0 || $1 % 400 == 0)) = 1 ]; }' >> lib/calendar.sh`,
  slugs: String.raw`cat >> lib/text.sh <<'END'
slug() { printf '%s\n' "$1" | tr A-Z a-z | sed -E 's/[^a-z0-9]+/-/g; s/^-//; s/-$//'; }
END`,
  'quoted-fields': String.raw`cat >> lib/text.sh <<'END'
csv_field() {
  printf '%s\n' "$1" | awk -v want="$2" '{
    for (at = field = 1; at <= length($0); at++) {
      c = substr($0, at, 1)
      if (c == "\"" && quoted && substr($0, at + 1, 1) == c) at++
      else if (c == "\"") { quoted = !quoted; continue }
      else if (c == "," && !quoted) { field++; continue }
      if (field == want) printf "%s", c
    }
  }'
}
END`,
  rename: `sed -i.old 's/fmt/format_cents/' lib/*.sh README.md && rm lib/*.old`,
  'read-the-log': `sh bin/nightly.sh | awk '$5 == "charged" && seen[$4]++ { print $4 }' > answer.txt`,
};

test('each sample task fails before the work and passes after it, with no Node', async () => {
  const box = Sandbox.create();
  const { file } = await box.json(['bench', '--init', 'trial']);
  const { tasks } = await readTaskFile(file, '');
  expect(tasks.length).toBeGreaterThanOrEqual(MIN_TASKS);
  for (const { name, repo, check } of tasks) {
    const cwd = join(box.root, name);
    cpSync(join(file, '..', repo), cwd, { recursive: true });
    const sh = (command) => box.run('/bin/sh', ['-c', command], { cwd, env: { PATH: '/usr/bin:/bin' } });
    expect((await sh(check)).exitCode, name).toBe(1);
    expect((await sh(SOLUTIONS[name])).all, name).toBe('');
    expect((await sh(check)).exitCode, name).toBe(0);
  }

  const written = readFileSync(file, 'utf8');
  expect((await box.json(['bench', 'trial', '--dry-run'])).plan.runsLeft).toBe(tasks.length * 6);
  box.write('../project/trial/bench.toml', `${written}# Mine.`);
  expect(await box.json(['bench', '--init', 'trial'])).toMatchObject({ exitCode: 1 });
  expect(readFileSync(file, 'utf8')).toContain('# Mine.');
});
