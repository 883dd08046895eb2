import { contextOf } from '../../../core/prices/usage.ts';
import { quantile } from '../../statistics.ts';
import type { ConversationOutline } from './conversation.ts';

/** The middle of what real models show. It stands in until a model has enough samples of its own. */
const ASSUMED_BYTES_PER_TOKEN = 3;
/** A step this large is mostly text that the transcript shows, and little framing or hidden reasoning. */
const MIN_STEP_BYTES = 4000;
const MIN_SAMPLES = 5;
/** A ratio outside these comes from an image, or from text that never reached the model. */
const PLAUSIBLE = [1, 8] as const;

export interface Calibrated {
  model: string;
  bytesPerToken: number;
  samples: number;
  assumed: boolean;
}

/** Bytes per token by model: what the transcript added between two requests, over how much the billed context grew. */
export class Calibration {
  readonly models: Calibrated[];
  private readonly byModel: Map<string, number>;

  constructor(conversations: readonly ConversationOutline[]) {
    const ratios = new Map<string, number[]>();
    for (const { turns } of conversations) {
      for (const [at, { request, billed, compacted, addedBytes: bytes }] of turns.entries()) {
        const samples = ratios.get(request.model) ?? [];
        ratios.set(request.model, samples);
        const before = turns[at - 1]?.request;
        if (!billed || compacted || before?.model !== request.model || bytes < MIN_STEP_BYTES) continue;
        const ratio = bytes / (contextOf(request.usage) - contextOf(before.usage));
        if (ratio >= PLAUSIBLE[0] && ratio <= PLAUSIBLE[1]) samples.push(ratio);
      }
    }
    this.models = [...ratios].map(([model, samples]) => {
      const assumed = samples.length < MIN_SAMPLES;
      const bytesPerToken = assumed ? ASSUMED_BYTES_PER_TOKEN : quantile(samples, 0.5);
      return { model, bytesPerToken, samples: samples.length, assumed };
    });
    this.byModel = new Map(this.models.map(({ model, bytesPerToken }) => [model, bytesPerToken]));
  }

  bytesPerToken(model: string | undefined): number {
    return this.byModel.get(model ?? '') ?? ASSUMED_BYTES_PER_TOKEN;
  }
}
