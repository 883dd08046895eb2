import { dirname, join } from 'node:path';
import * as v from 'valibot';
import { lenient } from '../../core/text/validate.ts';
import { readLayers } from '../common/layers.ts';
import type { CodexPaths } from './paths.ts';
import type { CodexSettings } from './settings.ts';

/** In the catalogue that Codex ships, every model from GPT-5.6 on is in code mode, the default among them. */
const BUILT_IN = /^(?:gpt-(?:5\.[6-9]|[6-9]|daybreak)|codex-auto-review)/;

const CatalogueSchema = v.object({ models: v.array(v.object({ slug: v.string(), tool_mode: lenient(v.string()) })) });

/** Says why Codex would call its tools from scripts, whose input no hook can replace. */
export function whyCodeMode(paths: CodexPaths, layers: readonly CodexSettings[]): string | undefined {
  const forced = layers.find(({ features }) => features?.code_mode_only !== undefined);
  if (forced?.features?.code_mode_only) return `code_mode_only is set in ${forced.path}`;
  const model = layers.find((layer) => layer.model)?.model;
  if (!model) return "Codex's default model works in code mode";
  const [fetched] = readLayers([join(dirname(paths.userConfig), 'models_cache.json')], JSON.parse, CatalogueSchema);
  const listed = fetched?.models.find(({ slug }) => slug === model);
  const isCodeMode = listed ? listed.tool_mode === 'code_mode_only' : BUILT_IN.test(model);
  return isCodeMode ? `${model} works in code mode` : undefined;
}
