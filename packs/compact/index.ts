export { decideFold } from './decide.ts';
export { isHeldOut } from './holdout.ts';
export { holdoutShare } from './settings.ts';
export { ceilingTokens, contextTokensOf, type FoldPrices, type PromptMoment, whyFoldNow } from './when.ts';
