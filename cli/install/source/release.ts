import { releaseUrl } from '../../../core/config/settings.ts';
import { ToolkitError } from '../../../core/errors.ts';
import { INDEX_FILE, IndexSchema, type ReleaseIndex, SIGNATURE_FILE } from '../../../core/release/index.ts';
import { fingerprintOf, signersOf } from '../../../core/release/signature.ts';
import { readStamp } from '../../../core/runtime/stamp.ts';
import { validateJson } from '../../../core/validate.ts';
import type { Context } from '../context.ts';
import { describeSource, readSmallFile, type Source, sourceFrom } from './read.ts';

export interface Release {
  source: Source;
  index: ReleaseIndex;
}

/** The source that the user has named, by flag or by setting. */
export function namedSource(context: Context, from: string | undefined): Source {
  const typed = from ?? context.config().get(releaseUrl);
  return typed ? sourceFrom(typed) : undefined;
}

export function defaultSource(): Source {
  return readStamp().releaseUrl;
}

/** Reads a release's index, and believes nothing in it before its signature holds. */
export async function openRelease(context: Context, source: Source): Promise<Release> {
  const bytes = await readSmallFile(context, source, INDEX_FILE);
  const what = `${INDEX_FILE} from ${describeSource(source)}`;
  // What we carry is part of this program, and needs no more proof than the code that would check it.
  if (source !== undefined) {
    const signers = signersOf(bytes, (await readSmallFile(context, source, SIGNATURE_FILE)).toString());
    if (signers.length === 0) {
      throw new ToolkitError(`The signature of ${what} does not match it.`, {
        next: 'The release is damaged or was tampered with. Nothing was changed. Get it again from its publisher.',
      });
    }
    if (!signers.some((key) => readStamp().keys.includes(key))) {
      throw new ToolkitError(`${what} is signed by an unknown key (${signers.map(fingerprintOf).join(', ')}).`, {
        next: 'Nothing was changed. Use a release from the publisher of this toolkit.',
      });
    }
  }
  return { source, index: validateJson(IndexSchema, bytes.toString(), what, 'It may need a newer toolkit.') };
}
