import type { Config } from '../config/config.ts';
import { archiveKeepResumable, archiveMaxDays, archiveMaxMb, statsMaxDays } from '../config/settings.ts';
import type { Retention } from './archive.ts';

export function retentionOf(config: Config): Retention & { statsDays: number } {
  return {
    maxBytes: config.get(archiveMaxMb) * 1024 * 1024,
    maxDays: config.get(archiveMaxDays),
    keepsResumable: config.get(archiveKeepResumable),
    statsDays: config.get(statsMaxDays),
  };
}
