import { counted, grouped } from '../../../core/kernel/text.ts';
import type { Audit, AuditItem } from '../../../engines/usage/audit/audit.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { dollars, percent } from '../figures.ts';
import { paint, printable, shortPath, wrap } from '../text.ts';

const SHOWN = 12;
const NOUNS = { instructions: '', skill: 'Skill ', mcp: 'MCP server ' } as const;

export function auditLines({ days, sessions, apiEquivalent, startingPrompt, items }: Audit): string[] {
  const cost =
    startingPrompt.usdPerMonth > 0
      ? `, about ${dollars(startingPrompt.usdPerMonth)} a month${apiEquivalent ? ' (API-equivalent)' : ''}`
      : '';
  const opening =
    sessions === 0
      ? 'Unmeasured: no transcripts were found, so nothing can be priced or called unused.'
      : `It is ${percent(startingPrompt.inputShare)} of your input${cost}, by ${counted(sessions, 'session')} over ${counted(days, 'day')}. The dollars are estimates, and toolkit makes none of these edits.`;
  const more = items.length - SHOWN;
  return [
    paint('bold', 'The starting prompt'),
    ...wrap(opening, '  '),
    ...items.slice(0, SHOWN).flatMap(itemLines),
    ...(more > 0 ? ['', `  --json lists ${more} more.`] : []),
    ...(items.length === 0 && sessions > 0
      ? ['  No instruction file, unused skill or unused server of yours adds to it.']
      : []),
  ];
}

function itemLines(
  { host, kind, name, sessions, tokens, usdPerMonth, editSavesUsdPerMonth, edit }: AuditItem,
  at: number,
): string[] {
  const size = tokens === null ? 'size unmeasured, since no transcript shows it' : `${grouped(tokens)} tokens`;
  const facts = [
    ...(usdPerMonth === null ? [] : [`${dollars(usdPerMonth)} a month`]),
    size,
    ...(kind === 'instructions' ? [] : [`never called in ${counted(sessions, 'session')}`]),
  ];
  const saves =
    kind === 'instructions' && editSavesUsdPerMonth
      ? ` That saves about ${dollars(editSavesUsdPerMonth)} a month.`
      : '';
  const indent = ' '.repeat(6);
  // A command or a snippet stays on its line, so that it can be copied.
  const steps =
    edit === null
      ? []
      : kind === 'instructions'
        ? wrap(edit + saves, indent)
        : edit.split('\n').map((line) => indent + printable(line));
  return [
    '',
    ...wrap(
      `${NOUNS[kind]}${shortPath(name)} (${hostNamed(host).title}): ${facts.join(', ')}.`,
      `${`${at + 1}.`.padStart(5)} `,
    ),
    ...steps,
  ];
}
