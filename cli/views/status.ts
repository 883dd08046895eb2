import { hostNamed } from '../../core/hosts/registry.ts';
import { grouped } from '../../core/kernel/text.ts';
import { loadTokenCounter } from '../../core/tokens/count.ts';
import type { PackStatus } from '../status/status.ts';
import type { Verdict } from '../status/verdict.ts';
import { paint, printable, sentence, wrap } from './text.ts';

const COLOURS = { working: 'green', degraded: 'yellow', inert: 'red', 'not-installed': 'dim' } as const;

function details({ state, reason, fix, step }: Verdict, indent: string): string[] {
  if (state === 'not-installed') return [`${indent}Install: ${fix}`];
  return [
    ...wrap(sentence(reason), indent),
    ...(fix ? [`${indent}Fix: ${fix}`] : []),
    ...(step ? wrap(step, indent) : []),
  ];
}

export function statusLines(packs: readonly PackStatus[]): string[] {
  return packs.flatMap((pack) => {
    const title = `${paint('bold', pack.name)}${pack.version ? ` ${pack.version}` : ''}: ${paint(COLOURS[pack.state], pack.state)}`;
    if (pack.hosts.length === 0) return [title, ...details(pack, '  ')];
    return [
      title,
      ...pack.hosts.flatMap((host) => [
        `  ${hostNamed(host.host).title}${host.project ? ` in ${printable(host.project)}` : ''}: ${paint(COLOURS[host.state], host.state)}`,
        ...details(host, '    '),
        ...(host.lastCall === undefined ? [] : [`    Last call from it: ${host.lastCall ?? 'none yet'}`]),
      ]),
    ];
  });
}

/** Shows the sample as the model would get it. */
export async function proofLines({ name, proof }: PackStatus): Promise<string[]> {
  if (!proof) return [];
  const title = [paint('bold', `Proof of ${name}:`), ...wrap(sentence(proof.summary), '  ')];
  if (!proof.sample) return [...title, ''];
  const count = await loadTokenCounter();
  const { before, after } = proof.sample;
  return [
    ...title,
    `  The model reads ${grouped(count(after))} tokens instead of ${grouped(count(before))} (o200k_base):`,
    ...after.split('\n').flatMap((line) => (line.trim() ? `  | ${printable(line)}` : [])),
    '',
  ];
}

export function statusJson(packs: readonly PackStatus[]): object[] {
  const plain = <T extends Verdict>({ proof, awaitsUser: _awaitsUser, ...rest }: T): object => ({
    ...rest,
    proof: proof?.summary,
  });
  return packs.map((pack) => ({ ...plain(pack), hosts: pack.hosts.map(plain) }));
}
