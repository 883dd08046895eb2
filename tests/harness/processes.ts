import { readdirSync, readlinkSync } from 'node:fs';

/** The ids of the processes whose program is under `dir`. Linux only. */
export function processesUnder(dir) {
  return readdirSync('/proc')
    .filter((name) => {
      try {
        return /^\d+$/.test(name) && readlinkSync(`/proc/${name}/exe`).startsWith(`${dir}/`);
      } catch {
        return false;
      }
    })
    .map(Number);
}
