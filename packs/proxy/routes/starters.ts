import type { Edit } from '../../../core/edits/edit.ts';
import { isInPlaceIfReadable } from '../../../core/edits/host-file.ts';
import { type LedgerFile, recordOf } from '../../../core/edits/ledger.ts';
import { SERVER_NAME } from '../../../core/installation/server-names.ts';
import type { Placement } from '../../../core/installation/state.ts';
import type { Home } from '../../../core/system/home.ts';
import { hostNamed } from '../../../hosts/registry.ts';

/** A host's hooks and our MCP server each start the daemon. Says why neither would, given what `ledger` says was wired. */
export async function whyNothingStarts(
  home: Home,
  { host, paths }: Placement,
  ledger: readonly LedgerFile[],
): Promise<string | undefined> {
  const setup = await hostNamed(host).setup();
  const wiring = { launcher: home.launcher, tools: [] };
  const edits = setup.edits(paths, { ...wiring, events: ['session-start', 'prompt'] });
  const serverEdit = setup.serverEdit(paths, { pack: SERVER_NAME, command: home.launcher, args: ['mcp'] });
  const hookEdits = edits.filter(({ path }) => path[0] === 'hooks');
  // The data dir stands for a project with no settings of its own.
  const blockers = setup.blockers(paths, home.root, edits);
  const why = (part: string, entries: Edit[]): string | undefined =>
    entries.length > 0 && entries.every((edit) => wasDeleted(edit, ledger))
      ? `${entries[0]?.label} is missing from ${entries[0]?.file}`
      : blockers.find(({ concerns = part }) => concerns === part)?.reason;
  const [hooks, server] = [why('hooks', hookEdits), why('tools', [serverEdit])];
  return hooks && server && `${hooks}, and ${server}`;
}

function wasDeleted({ file, label }: Edit, ledger: readonly LedgerFile[]): boolean {
  const made = recordOf(ledger, file)?.applied.find(({ edit }) => edit.label === label)?.edit;
  // A file that cannot be read cannot be edited to go direct either.
  return made !== undefined && isInPlaceIfReadable(made) === false;
}
