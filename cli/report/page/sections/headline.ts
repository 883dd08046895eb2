import { counted } from '../../../../core/kernel/text.ts';
import { contextOf } from '../../../../core/prices/usage.ts';
import { sum } from '../../../measure/statistics.ts';
import { percent, tokens } from '../../../measure/views/figures.ts';
import { totalCell } from '../../../measure/views/stats.ts';
import type { Facts } from '../../facts/facts.ts';
import type { Basis } from '../../facts/steps.ts';
import { badge, estimatedCost } from '../blocks.ts';
import { partialCoverage } from '../coverage.ts';
import { type Html, html } from '../html.ts';

function tile(id: string, title: string, basis: Basis, figure: string | null, caption: string): Html {
  return html`<div class="card tile" id="${id}">
    <h2>${title} ${badge(basis)}</h2>
    <p class="${figure === null ? 'large muted' : 'large'}">${figure ?? 'Unmeasured'}</p>
    <p class="note">${caption}</p>
  </div>`;
}

export function headline(facts: Facts): Html {
  const { stats, sessions, members } = facts.bill;
  const { totals } = stats;
  const unpriced =
    totals.unpricedRequests > 0 ? ` No price is known for ${counted(totals.unpricedRequests, 'request')}.` : '';
  const plan = stats.apiEquivalent ? ' API-equivalent: a subscription paid for some or all.' : '';
  const saved = facts.detail?.replay.saved;
  const measured = facts.measured.flatMap(({ name, estimated }) => (estimated ? { name, ...estimated.net } : []));
  const net = {
    costUsd: sum(measured, ({ costUsd }) => costUsd),
    tokenTurns: sum(measured, (pack) => pack.tokenTurns),
  };
  const noRecord =
    members.length > 0
      ? 'Exports hold no record of what a pack did.'
      : 'No pack has recorded anything in these sessions.';
  return html`<div class="tiles">
    ${tile('spend-total', 'Spend', 'billed', totalCell(totals), `${counted(totals.requests, 'request')} in ${counted(sessions, 'session')}, at list prices.${plan}${unpriced}`)}
    ${tile('input-total', 'Input tokens', 'billed', tokens(contextOf(totals)), `${percent(stats.cacheHitRate)} came from the cache. The models wrote ${tokens(totals.output)}.`)}
    ${
      measured.length > 0
        ? tile(
            'measured-total',
            'Saved',
            'measured',
            estimatedCost(net),
            `Net, by ${measured.map(({ name }) => name).join(', ')}.`,
          )
        : tile(
            'measured-total',
            'Saved',
            'measured',
            null,
            facts.measured.some(({ features }) => features.length > 0)
              ? 'What the packs did has no transcript here.'
              : noRecord,
          )
    }
    ${
      saved
        ? tile(
            'replayed-total',
            'Could save',
            'replayed',
            percent(saved.costShare),
            `Of the bill, simulated, with no fetch-back. ${percent(saved.likelyFetchBack.costShare)} with the likely fetch-backs.`,
          )
        : tile('replayed-total', 'Could save', 'replayed', null, 'A replay needs transcripts.')
    }
  </div>
  ${facts.detail && partialCoverage(facts)}
  ${
    members.length > 0 &&
    html`<p class="notice" id="export-limits">Exports show spend, tokens, the cache's hit rate and the context's growth.
      They cannot show which tools and commands the tokens went to, cache misses and their causes, compactions, the
      starting prompt, or what a pack saved or would save.</p>`
  }`;
}
