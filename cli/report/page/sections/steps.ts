import { percent } from '../../../views/figures.ts';
import type { ReportFacts } from '../../facts/facts.ts';
import { type Suggestion, stepsFor } from '../../facts/steps.ts';
import { badge, clipped, note, type PageSection } from '../blocks.ts';
import { type Html, html } from '../html.ts';

function item({ title, why, how, stake }: Suggestion): Html {
  return html`<li>
    <div><h3>${clipped(title)}</h3><p>${why}</p>${how && html`<code>${how}</code>`}</div>
    ${stake && html`<p class="stake"><strong>${percent(stake.share)}</strong> ${badge(stake.basis)}</p>`}
  </li>`;
}

export function stepsSection(facts: ReportFacts): PageSection {
  const steps = stepsFor(facts);
  const body =
    steps.length === 0
      ? html`<p class="notice">Nothing in these sessions stands out as worth changing.</p>`
      : [
          html`<ol class="card steps">${steps.map(item)}</ol>`,
          steps.some(({ stake }) => stake) &&
            note('Each figure is the share of the bill at stake. They overlap, so they do not add up.'),
        ];
  return { id: 'next', title: 'What to do next', body };
}
