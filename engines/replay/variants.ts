import type { Manifest } from '../../core/installation/manifest.ts';
import { SERVER_NAME } from '../../core/installation/server-names.ts';
import type { Feature } from '../../core/kernel/feature.ts';
import { byteLength } from '../../core/kernel/text.ts';
import type { PackContext } from '../../core/session/context.ts';
import { listingOf } from '../../core/session/listing.ts';
import type { PackCode } from '../../core/session/pack.ts';
import type { BackOffRule, PackReplay, ReplayPolicy } from '../../core/session/replay.ts';
import type { PackTool } from '../../core/session/tool.ts';
import { retentionOf } from '../../core/store/retention.ts';
import { Store } from '../../core/store/store.ts';
import { sum } from '../../core/sum.ts';
import { packLoaders } from '../../packs/registry.ts';
import type { Context } from '../context.ts';
import { openRelease } from '../install/source/release.ts';
import { FeatureRunner } from './feature-runner.ts';

export interface ShippedPack {
  manifest: Pick<Manifest, 'name' | 'description' | 'killNumber'>;
  code: PackCode;
}

/** What decides from request to request, and remembers from one conversation to the next. */
export interface PackRules {
  policies: ReplayPolicy[];
  backOffs: BackOffRule[];
}

/** What is priced as one: a feature alone, a pack, or all packs together. */
export interface Variant {
  runner: FeatureRunner;
  standingBytes: number;
  /** Its packs are targeted by what they leave out, and their one tool is the `expand` that all such packs share. */
  savesByOmitting: boolean;
  /** The features among its history policies. */
  editors: string[];
  /** Each call gives rules that have seen nothing yet. */
  rules(): Promise<PackRules>;
}

export interface PackVariants {
  manifest: ShippedPack['manifest'];
  whole: Variant;
  /** None for a pack that is not targeted by its share of the bill. */
  features: { name: string; alone: Variant }[];
}

interface Loaded extends ShippedPack {
  replay: PackReplay;
  tools: PackTool[];
}

/** The packs that are compiled in, installed or not, with the manifests that this program carries. */
export async function shippedPacks(context: Context): Promise<ShippedPack[]> {
  const manifests = (await openRelease(context, undefined)).packs();
  const packs: ShippedPack[] = [];
  for (const [name, load] of Object.entries(packLoaders)) {
    const manifest = manifests.find((offered) => offered.name === name);
    if (manifest) packs.push({ manifest, code: await load() });
  }
  return packs;
}

/** What tools and text add to every request. A tool that a host defers costs less, so this is an upper bound. */
export function standingBytesOf(packs: readonly Pick<Loaded, 'tools' | 'replay'>[]): number {
  const schemas = sum(new Set(packs.flatMap(({ tools }) => tools)), (tool) => {
    const { name, description, inputSchema } = listingOf(tool);
    return byteLength(JSON.stringify({ name: `mcp__${SERVER_NAME}__${name}`, description, input_schema: inputSchema }));
  });
  return schemas + sum(packs, ({ replay }) => byteLength(replay.standingText ?? ''));
}

export class Variants implements Disposable {
  readonly packs: PackVariants[] = [];
  readonly together: Variant;
  private readonly context: Context;
  private readonly stores: Store[];
  private readonly runnersByFeatures = new Map<string, FeatureRunner>();

  static async of(context: Context, packs: readonly ShippedPack[]): Promise<Variants> {
    const stores: Store[] = [];
    const loaded: Loaded[] = [];
    for (const pack of packs) {
      const replay = (await pack.code.replay?.(scratchContext(context, stores))) ?? {};
      loaded.push({ ...pack, replay, tools: await pack.code.tools() });
    }
    return new Variants(context, loaded, stores);
  }

  private constructor(context: Context, packs: readonly Loaded[], stores: Store[]) {
    this.context = context;
    this.stores = stores;
    for (const pack of packs) {
      const { manifest, replay } = pack;
      const own = hasSavingTarget(pack)
        ? this.featuresOf(pack, scratchContext(context, stores)).map(({ name }) => name)
        : [];
      const policies = hasSavingTarget(pack) ? (replay.history ?? []) : [];
      const features = [...new Set([...own, ...policies.map(({ feature }) => feature)])].map((name) => ({
        name,
        alone: this.variant([pack], name),
      }));
      this.packs.push({ manifest, whole: this.variant([pack]), features });
    }
    this.together = this.variant(packs.filter(hasSavingTarget));
  }

  get runners(): FeatureRunner[] {
    return [...this.runnersByFeatures.values()];
  }

  [Symbol.dispose](): void {
    for (const store of this.stores) store[Symbol.dispose]();
  }

  private variant(packs: readonly Loaded[], only?: string): Variant {
    const targeted = packs.filter(hasSavingTarget);
    // Each runner has features and a store of its own, since they remember what they have seen.
    const scratch = scratchContext(this.context, this.stores);
    const features = targeted
      .flatMap((pack) => this.featuresOf(pack, scratch))
      .filter(({ name }) => !only || name === only);
    const key = features.map(({ pack, name }) => `${pack}/${name}`).join();
    const runner = this.runnersByFeatures.get(key) ?? new FeatureRunner(features, scratch);
    this.runnersByFeatures.set(key, runner);
    const policiesOf = ({ history = [] }: PackReplay): ReplayPolicy[] =>
      history.filter(({ feature }) => !only || feature === only);
    return {
      runner,
      standingBytes: standingBytesOf(packs),
      savesByOmitting: targeted.length > 0,
      editors: targeted.flatMap(({ replay }) => policiesOf(replay).map(({ feature }) => feature)),
      async rules() {
        const fresh = await Promise.all(targeted.map(async ({ code }) => (await code.replay?.(scratch)) ?? {}));
        return { policies: fresh.flatMap(policiesOf), backOffs: fresh.flatMap(({ backOff }) => backOff ?? []) };
      },
    };
  }

  private featuresOf({ code, replay }: Loaded, context: PackContext): Feature[] {
    const dealsWithTools = ({ events }: Feature): boolean =>
      events.includes('tool-result') || events.includes('tool-call');
    return code
      .features(context)
      .filter((feature) => dealsWithTools(feature) || replay.alsoRun?.includes(feature.name));
  }
}

function hasSavingTarget({ manifest }: ShippedPack): boolean {
  return manifest.killNumber?.costShare !== undefined;
}

/** The user's settings, with a store that lives in memory. */
function scratchContext({ home, project, config }: Context, stores: Store[]): PackContext {
  let store: Store | undefined;
  const open = (): Store => {
    store = new Store(home, { retention: () => retentionOf(config()), inMemory: true });
    stores.push(store);
    return store;
  };
  return { home, project, config: config(), store: () => store ?? open() };
}
