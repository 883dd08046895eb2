import { Flags } from '@oclif/core';

/** For every command that reads transcripts. */
export const scopeFlags = {
  path: Flags.string({
    summary: "A transcript or any folder above some, in place of the hosts' own folders",
    helpValue: 'PATH',
    multiple: true,
    multipleNonGreedy: true,
  }),
  since: Flags.string({ summary: 'The first day: 2026-06-01, or 7d for the last seven days', helpValue: 'DAY' }),
  until: Flags.string({ summary: 'The last day', helpValue: 'DAY' }),
  timezone: Flags.string({ summary: "The zone in which days start (default: this machine's)", helpValue: 'ZONE' }),
};
