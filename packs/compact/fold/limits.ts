/** How much of each kind a fold keeps. Sizes are bytes, so that no tokenizer is needed. */
export const LIMITS = {
  /** The latest rounds, which stay whole. A model that loses its place in mid-task pays for it in extra turns. */
  tail: { atPrompt: { bytes: 4000, rounds: 1 }, midTask: { bytes: 32_000, rounds: 10 } },
  /** The text of the files that are being edited, with the edits made since it was read. */
  filesUnderEdit: { atPrompt: 3000, midTask: 24_000 },
  /** How many of the latest calls an edit may be among, for its file to count as under edit. */
  recentCalls: 20,
  /** Commands that failed and have not passed since. */
  failures: { count: 5, bytes: 1200 },
  /** A longer message is a paste, of which both ends stay. Prose may be longer, and so may a brief. */
  paste: { bytes: 4000, proseBytes: 20_000, briefBytes: 60_000, keptBytes: 2000 },
  /** A host's report, such as a background task's. */
  hostNoticeBytes: 1500,
  /** All gaps together list this much of their calls and names. The newest gap is served first. */
  callListBytes: 1500,
  nameListBytes: 10_000,
  /** A gap with more calls than this in later gaps lists no names. */
  nameAge: 200,
};
