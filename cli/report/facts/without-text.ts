import { projectDigest } from '../../../engines/usage/sources/export.ts';
import type { Detail, ReportFacts } from './facts.ts';

/** Takes out commands, paths and whatever may quote them, before the page is made. A project gets its export's name. */
export function withoutText(facts: ReportFacts): ReportFacts {
  const { bill, growth, measured, skipped, detail } = facts;
  const hidden = (project: string): string =>
    project === '' || project === 'unknown' ? project : projectDigest(project);
  return {
    ...facts,
    hasText: false,
    lookedIn: [],
    // After the colon comes a message of the system's or of a parser, with a path or a piece of the file.
    skipped: skipped.map(({ reason, count }) => ({ path: '', reason: reason.replace(/:.*/s, ''), count })),
    bill: { ...bill, projects: bill.projects.map((row) => ({ ...row, key: hidden(row.key) })) },
    growth: growth.map((session) => ({ ...session, project: hidden(session.project) })),
    measured: { ...measured, packs: measured.packs.map((pack) => ({ ...pack, notes: [] })) },
    detail: detail && detailWithoutText(detail),
  };
}

function detailWithoutText({ where, audit, ...rest }: Detail): Detail {
  return {
    ...rest,
    where: {
      ...where,
      commands: [],
      dearestResults: where.dearestResults.map((result) => ({ ...result, subject: '' })),
      dearestSessions: [],
    },
    audit: {
      ...audit,
      items: audit.items.map((item) => ({
        ...item,
        name: item.kind === 'instructions' ? '' : item.name,
        path: undefined,
        edit: null,
      })),
    },
  };
}
