import { randomUUID } from 'node:crypto';
import type { Priceable, Prices } from '../../../core/prices/prices.ts';
import { costOf, RELATIVE_RATES, type Usage } from '../../../core/prices/usage.ts';
import { sideRunId } from '../../../core/transcripts/anthropic-usage.ts';
import type { ModelReply } from '../../../core/wires/wire.ts';
import type { Billed } from '../records/requests.ts';

interface Price {
  costUsd?: number;
  /** Of one token of uncached input. */
  tokenUsd?: number;
}

type Asked = Pick<Billed, 'model' | 'api' | 'at'>;
type Bill = Asked & Priceable & Price & Pick<Billed, 'id' | 'weight'>;

export function priceOf(prices: Prices, request: Priceable): Price {
  const rates = prices.ratesFor(request);
  return { costUsd: prices.costOf(request), tokenUsd: rates && rates.input / 1e6 };
}

/** The answer, and then each run that was billed beside it at its own model's price. */
export function billsOf(
  { id = randomUUID(), tier, region, usage, webSearches, beside = [] }: ModelReply & { usage: Usage },
  asked: Asked,
  price: (request: Priceable) => Price | undefined,
): [Bill, ...Bill[]] {
  const billOf = (own: Partial<Priceable> & { id: string; usage: Usage }): Bill => {
    const request = { ...asked, tier, region, ...own };
    const { costUsd, tokenUsd } = price(request) ?? {};
    const weight = costUsd && tokenUsd ? costUsd / tokenUsd : costOf(own.usage, RELATIVE_RATES) * 1e6;
    return { ...request, costUsd, tokenUsd, weight };
  };
  const others = beside.map((run, at) =>
    billOf({ id: sideRunId(id, at), model: run.model ?? asked.model, usage: run.usage }),
  );
  return [billOf({ id, usage, webSearches }), ...others];
}
