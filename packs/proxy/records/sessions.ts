import { RecordTable } from './table.ts';

export interface SessionKey {
  host: string;
  session: string;
}

/** What the hooks know and a request does not say: a session's project, and the port that it was started with. */
export class Sessions extends RecordTable {
  find({ host, session }: SessionKey): { project: string; port: number } | undefined {
    return this.sql<{ project: string; port: number }>(
      'SELECT project, port FROM sessions WHERE host = ? AND session = ?',
    ).get(host, session);
  }

  note({ host, session }: SessionKey, project: string, port: number, at: number): void {
    this.sql(`
      INSERT INTO sessions (host, session, project, port, at) VALUES (?, ?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET project = excluded.project, port = excluded.port, at = excluded.at`).run(
      host,
      session,
      project,
      port,
      at,
    );
  }

  /** Leaves a warning for the session's next prompt. A session gets one. */
  warn({ host, session }: SessionKey, warning: string): void {
    this.sql('UPDATE sessions SET warning = ? WHERE host = ? AND session = ? AND NOT warned').run(
      warning,
      host,
      session,
    );
  }

  takeWarning({ host, session }: SessionKey): string | undefined {
    return this.sql<{ warning: string }>(`
      UPDATE sessions SET warned = 1 WHERE host = ? AND session = ? AND NOT warned AND warning IS NOT NULL
      RETURNING warning`).get(host, session)?.warning;
  }

  warningsSince(at: number): string[] {
    return this.sql<{ warning: string }>(
      'SELECT warning FROM sessions WHERE at >= ? AND warning NOT NULL ORDER BY at DESC LIMIT 3',
    )
      .all(at)
      .map(({ warning }) => warning);
  }

  forgetBefore(at: number): void {
    this.sql('DELETE FROM sessions WHERE at < ?').run(at);
  }
}
