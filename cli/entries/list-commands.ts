import { allCommands, examplesOf } from '../help/catalog.ts';

/** The command surface of this very binary, for `npm run verify` to exercise. */
export function listCommands(): void {
  const listed = allCommands().map((entry) => ({
    id: entry.name,
    flags: Object.keys(entry.command.flags ?? {}),
    examples: examplesOf(entry),
  }));
  console.log(JSON.stringify({ schemaVersion: 1, commands: listed }));
}
