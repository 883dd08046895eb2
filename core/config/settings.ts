import * as v from 'valibot';
import type { Setting } from './setting.ts';

const positive = v.pipe(v.number(), v.gtValue(0));

export const archiveMaxMb: Setting<number> = {
  key: 'archive.max_mb',
  description: 'Compressed size of the archive, above which the originals that were used longest ago expire',
  schema: positive,
  default: 512,
  project: false,
};

export const archiveMaxDays: Setting<number> = {
  key: 'archive.max_days',
  description: 'Days after its last use that an original expires',
  schema: positive,
  default: 30,
  project: false,
};

export const releaseUrl: Setting<string> = {
  key: 'release.url',
  description: 'Folder or URL of the release to install and update from',
  schema: v.string(),
  default: '',
  project: false,
};

export const downloadTimeout: Setting<number> = {
  key: 'download.timeout_seconds',
  description: 'How long a download may stay silent before it is tried again',
  schema: positive,
  default: 30,
  project: false,
};

export const coreSettings: readonly Setting[] = [archiveMaxMb, archiveMaxDays, releaseUrl, downloadTimeout];
