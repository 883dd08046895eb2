// The schema of `data/toolkit.db`. Times are Unix milliseconds.

/** Append a script for each change that an older toolkit could not live with. */
export const migrations: readonly string[] = [
  `
  -- A row outlives its body, so that an expired id can say so.
  CREATE TABLE originals (
    id TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    used_at INTEGER NOT NULL,
    expired_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX originals_by_use ON originals (expired_at, used_at);

  CREATE TABLE original_bodies (
    id TEXT PRIMARY KEY REFERENCES originals ON DELETE CASCADE,
    deflated BLOB NOT NULL
  );

  CREATE TABLE original_owners (
    id TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    project TEXT NOT NULL,
    pack TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (id, project, pack)
  ) WITHOUT ROWID;

  CREATE TABLE archive_size (bytes INTEGER NOT NULL);
  INSERT INTO archive_size VALUES (0);
  CREATE TRIGGER body_added AFTER INSERT ON original_bodies
    BEGIN UPDATE archive_size SET bytes = bytes + length(new.deflated); END;
  CREATE TRIGGER body_removed AFTER DELETE ON original_bodies
    BEGIN UPDATE archive_size SET bytes = bytes - length(old.deflated); END;

  CREATE TABLE decisions (
    at INTEGER NOT NULL,
    host TEXT NOT NULL,
    session TEXT NOT NULL,
    agent TEXT,
    project TEXT NOT NULL,
    model TEXT,
    call_id TEXT NOT NULL,
    tool TEXT NOT NULL,
    pack TEXT NOT NULL,
    feature TEXT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL,
    bytes_before INTEGER NOT NULL,
    bytes_after INTEGER NOT NULL,
    archive_id TEXT,
    micros INTEGER NOT NULL
  );
  CREATE INDEX decisions_by_time ON decisions (at);

  CREATE TABLE expands (
    at INTEGER NOT NULL,
    archive_id TEXT NOT NULL,
    via TEXT NOT NULL,
    bytes INTEGER NOT NULL
  );
  CREATE INDEX expands_by_id ON expands (archive_id);
  `,
  `
  CREATE TABLE session_state (
    host TEXT NOT NULL,
    session TEXT NOT NULL,
    pack TEXT NOT NULL,
    agent TEXT NOT NULL,
    at INTEGER NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (host, session, pack, agent)
  ) WITHOUT ROWID;
  `,
  `
  CREATE INDEX decisions_by_original ON decisions (archive_id) WHERE archive_id IS NOT NULL;
  CREATE INDEX replacements ON decisions (pack, feature, at, reason) WHERE action = 'replace';
  `,
  `
  -- A row with no tool says that a server offered the pack's tools. One server is one session of a host.
  CREATE TABLE tool_calls (
    at INTEGER NOT NULL,
    server TEXT NOT NULL,
    project TEXT NOT NULL,
    pack TEXT NOT NULL,
    tool TEXT,
    bytes INTEGER NOT NULL
  );
  `,
];

export const additions: Readonly<Record<string, string>> = {
  traces: `
  -- "upto" adds up the sizes of all entries so far, so the size limit needs no scan.
  CREATE TABLE traces (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    upto INTEGER NOT NULL,
    type TEXT NOT NULL,
    host TEXT NOT NULL,
    session TEXT NOT NULL,
    project TEXT NOT NULL,
    call_id TEXT NOT NULL,
    archive_id TEXT,
    detail TEXT NOT NULL
  );

  -- What was made from an original goes when the original does.
  CREATE TABLE trace_texts (
    id INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    original TEXT REFERENCES original_bodies ON DELETE CASCADE,
    deflated BLOB NOT NULL
  );
  CREATE INDEX trace_texts_by_original ON trace_texts (original);
  `,
  original_conversations: `
  -- The hosts' files that point at an original. It stays while one of them does.
  CREATE TABLE original_conversations (
    id TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (id, path)
  ) WITHOUT ROWID;

  CREATE TABLE conversation_folders (path TEXT PRIMARY KEY, host TEXT NOT NULL) WITHOUT ROWID;

  -- When the last sweep began.
  CREATE TABLE archive_sweep (at INTEGER NOT NULL);
  INSERT INTO archive_sweep VALUES (0);
  `,
  original_sessions: `
  -- The sessions that archived an original, for a search within one conversation.
  CREATE TABLE original_sessions (
    id TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    session TEXT NOT NULL,
    PRIMARY KEY (id, session)
  ) WITHOUT ROWID;
  INSERT INTO original_sessions
    SELECT DISTINCT archive_id, session FROM decisions WHERE archive_id IN (SELECT id FROM originals);
  `,
  holdouts: `
  CREATE TABLE holdouts (
    pack TEXT NOT NULL,
    feature TEXT NOT NULL,
    since INTEGER NOT NULL DEFAULT 0,
    stopped_at INTEGER,
    stop_reason TEXT,
    claimed_at INTEGER NOT NULL DEFAULT 0,
    reviewed_at INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (pack, feature)
  ) WITHOUT ROWID;

  -- "after" is JSON: the counts and the cost that followed the draw.
  CREATE TABLE holdout_draws (
    pack TEXT NOT NULL,
    feature TEXT NOT NULL,
    host TEXT NOT NULL,
    session TEXT NOT NULL,
    at INTEGER NOT NULL,
    share REAL NOT NULL,
    held_out INTEGER NOT NULL,
    after TEXT,
    PRIMARY KEY (pack, feature, host, session)
  ) WITHOUT ROWID;
  `,
  standing_folds: `
  -- See standing-folds.ts. A fold goes with the originals that it points at, and the host's whole history is sent again.
  CREATE TABLE standing_folds (
    project TEXT NOT NULL,
    digest TEXT NOT NULL,
    pack TEXT NOT NULL,
    at INTEGER NOT NULL,
    original TEXT REFERENCES original_bodies ON DELETE CASCADE,
    edits TEXT NOT NULL,
    PRIMARY KEY (project, digest)
  );
  CREATE INDEX standing_folds_by_original ON standing_folds (original);
  `,
};
