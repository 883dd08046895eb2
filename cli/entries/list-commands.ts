import { commands } from '../commands/registry.ts';

/** The command surface of this very binary, for `npm run verify` to exercise. */
export function listCommands(): void {
  const listed = Object.entries(commands).map(([key, { examples = [], flags = {} }]) => {
    const id = key.replaceAll(':', ' ');
    const lines = examples.map((example) => (typeof example === 'string' ? example : example.command));
    const filled = lines.map((line) =>
      line.replaceAll('<%= config.bin %>', 'toolkit').replaceAll('<%= command.id %>', id),
    );
    return { id, flags: Object.keys(flags), examples: filled };
  });
  console.log(JSON.stringify({ schemaVersion: 1, commands: listed }));
}
