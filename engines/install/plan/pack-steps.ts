import type { InstallSteps } from '../../../core/session/install-steps.ts';
import { packLoaders } from '../../../packs/registry.ts';

/** None for another person's pack. */
export async function installStepsOf(pack: string): Promise<InstallSteps> {
  const code = Object.hasOwn(packLoaders, pack) ? await packLoaders[pack]?.() : undefined;
  return (await code?.installSteps?.()) ?? {};
}
