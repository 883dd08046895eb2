/** A host's config files, by their role. */
export type Paths = Record<string, string>;
