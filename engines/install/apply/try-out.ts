import { messageOf, ToolkitError } from '../../../core/errors.ts';
import type { Context } from '../../context.ts';
import { linksOf } from '../artifacts/links.ts';
import { proveProgram } from '../artifacts/program.ts';
import { storedPath } from '../artifacts/stored.ts';
import type { Plan } from '../plan/plan.ts';

/** Another person's pack has to pass its own probe from the store, before it replaces a version that works. */
export async function tryOutPrograms(context: Context, { after, fetches }: Plan): Promise<void> {
  for (const { pack = '', label, stored, entry } of linksOf(context.home, after)) {
    const release = after.packs[pack]?.release;
    if (!release?.stored.some(({ id }) => fetches.some((fetch) => fetch.id === id))) continue;
    try {
      await proveProgram(context, release.manifest, storedPath(context.home, stored, entry));
    } catch (cause) {
      const next = 'It was not activated. Tell its publisher.';
      throw new ToolkitError(`${label} fails its own probe: ${messageOf(cause)}.`, { next, cause });
    }
  }
}
