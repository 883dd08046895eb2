// The text of docs/commands.md, from the commands themselves.
import { allCommands, examplesOf, flagsOf } from '../../cli/help/catalog.ts';
import { groupedEntries } from '../../cli/help/overview.ts';

const cell = (text) => text.replaceAll('|', '\\|').replaceAll('\n', ' ');
const link = (name) => `[${name}](#${name.replaceAll(' ', '-')})`;

function argumentRows({ args = {} }) {
  return Object.entries(args).map(([name, { description = '', options }]) => [
    name.toUpperCase(),
    [description, options?.join(', ')].filter(Boolean).join(': '),
  ]);
}

function flagRows(command) {
  const declared = { ...command.baseFlags, ...command.flags };
  return flagsOf(command)
    .filter(({ name }) => name in declared)
    .map(({ name, char, summary, takesValue, options }) => {
      const { helpValue = 'VALUE', multiple, required, default: preset } = declared[name];
      const notes = [
        options && `One of ${options.join(', ')}`,
        ['string', 'number'].includes(typeof preset) && `Default: ${preset}`,
        required && 'Required',
        multiple && 'May be repeated',
      ];
      const form = `${char ? `-${char}, ` : ''}--${name}${takesValue ? ` ${helpValue}` : ''}`;
      return [form, [summary, ...notes].filter(Boolean).join('. ')];
    });
}

function section(entry) {
  const { name, summary, command } = entry;
  const rows = [...argumentRows(command), ...flagRows(command)].map(
    ([form, does]) => `| \`${cell(form)}\` | ${cell(does)} |`,
  );
  const facts = [command.pack && `It needs the ${command.pack} pack.`, command.enableJsonFlag && 'It takes `--json`.'];
  return [
    `## ${name}`,
    [`${summary}.`, ...facts].filter(Boolean).join(' '),
    rows.length > 0 && ['| Takes | Meaning |', '| --- | --- |', ...rows].join('\n'),
    ['```sh', ...examplesOf(entry), '```'].join('\n'),
  ].filter(Boolean);
}

export function commandsPage() {
  const under = ({ name }) => allCommands().filter((entry) => `${entry.name} `.startsWith(`${name} `));
  const groups = groupedEntries().map(([title, entries]) => [title, entries.flatMap(under)]);
  const index = groups.map(([title, entries]) => `| ${title} | ${entries.map(({ name }) => link(name)).join(', ')} |`);
  return `${[
    '# Commands',
    '`npm run docs` writes this page from the commands. [Configuration](configuration.md) has exit codes and the form of JSON.',
    ['| To | Use |', '| --- | --- |', ...index].join('\n'),
    ...groups.flatMap(([, entries]) => entries.flatMap(section)),
  ].join('\n\n')}\n`;
}
