import { createReadStream, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type ParseEvent, Parser } from 'tar';
import { codeOf, messageOf } from '../../../core/errors.ts';
import type { Artifact } from '../../../core/installation/manifest.ts';
import { refusal, VerifiedFile } from './verified-file.ts';

async function* eventsOf(archive: string): AsyncGenerator<ParseEvent> {
  const parser = new Parser({ strict: true });
  function* parsed(): Generator<ParseEvent> {
    for (let event = parser.next(); event; event = parser.next()) yield event;
  }
  // An error in either stream ends the loop below, so the callback has nothing to do.
  const tar = pipeline(createReadStream(archive), createGunzip({ chunkSize: 1 << 20 }), () => {});
  for await (const chunk of tar as AsyncIterable<Buffer>) {
    parser.push(chunk);
    yield* parsed();
  }
  parser.end();
  yield* parsed();
}

/** Unpacks exactly the plain files that the artifact declares. Any other entry refuses the whole archive. */
export async function unpack(archive: string, artifact: Artifact, dir: string): Promise<void> {
  const awaited = new Map(Object.entries(artifact.entries));
  let file: VerifiedFile | undefined;
  try {
    for await (const event of eventsOf(archive)) {
      if (event.type === 'body') file?.write(event.data);
      if (event.type === 'entryEnd') file?.finish();
      if (event.type !== 'entry') continue;
      const { path, type } = event.entry;
      const name = `${JSON.stringify(path)} in ${artifact.file}`;
      const declared = awaited.get(path);
      if (type !== 'File') throw refusal(`${name} is not a plain file (${type})`);
      if (!declared) throw refusal(`${name} is an entry that the release does not declare`);
      awaited.delete(path);
      mkdirSync(dirname(join(dir, path)), { recursive: true, mode: 0o700 });
      file = new VerifiedFile(join(dir, path), name, declared);
    }
  } catch (error) {
    throw /^(?:TAR|Z)_/.test(codeOf(error) ?? '')
      ? refusal(`${artifact.file} cannot be unpacked: ${messageOf(error)}`)
      : error;
  } finally {
    file?.[Symbol.dispose]();
  }
  const [missing] = awaited.keys();
  if (missing !== undefined) throw refusal(`${artifact.file} lacks ${missing}`);
}
