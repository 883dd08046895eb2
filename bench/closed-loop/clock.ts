// The transcripts' clock, for the mock's cache and, through libfaketime, for the host and our packs.
import { globSync, renameSync, writeFileSync } from 'node:fs';

const BETWEEN_CONVERSATIONS_MS = 2 * 3_600_000;

export const faketimeLibrary = () => globSync('/usr/{lib,lib64,lib/*}/faketime/libfaketime.so.1')[0];

export class Clock {
  now = Date.now();
  shift = 0;
  aheadSeconds = 0;

  constructor(file) {
    this.file = file;
    this.publish();
    // Timers stay real, so that a jump of the clock ends nothing that is under way.
    this.env = {
      LD_PRELOAD: faketimeLibrary(),
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_NO_CACHE: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      FAKETIME_FORCE_MONOTONIC_FIX: '0',
      NO_FAKE_STAT: '1',
    };
  }

  /** Conversations follow one another from today on, each with its own pauses. */
  begin(recordedAt) {
    this.shift = this.now + BETWEEN_CONVERSATIONS_MS - recordedAt;
    this.reach(recordedAt);
  }

  reach(recordedAt) {
    this.now = recordedAt + this.shift;
    this.publish();
  }

  publish() {
    this.aheadSeconds = Math.max(this.aheadSeconds, Math.round((this.now - Date.now()) / 1000));
    writeFileSync(`${this.file}.new`, `+${this.aheadSeconds}\n`);
    renameSync(`${this.file}.new`, this.file);
  }
}
