import * as v from 'valibot';
import { EVENT_TYPES } from '../kernel/events.ts';
import { TARGETS } from '../runtime/targets.ts';

export const PackNameSchema = v.pipe(
  v.string(),
  v.regex(/^[a-z][a-z0-9-]{0,39}$/, 'expected lower-case letters, digits and hyphens'),
);

export const VersionSchema = v.pipe(
  v.string(),
  v.regex(/^\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?$/, 'expected a version such as 1.2.3'),
);

export const Sha256Schema = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/, 'expected a SHA-256 digest in hex'));

/** No part may start with a dot, which rules out `..`, and there is no leading slash or drive. */
const RelativePathSchema = v.pipe(
  v.string(),
  v.regex(/^\w[\w.+-]*(?:\/\w[\w.+-]*)*$/, 'expected a relative path with forward slashes'),
);

const digest = { size: v.pipe(v.number(), v.integer(), v.minValue(0)), sha256: Sha256Schema };

export const EntriesSchema = v.record(RelativePathSchema, v.object({ ...digest, executable: v.optional(v.boolean()) }));

/** A `.tar.gz` of a release, with every file that it may hold. */
export const ArtifactSchema = v.object({
  file: RelativePathSchema,
  ...digest,
  target: v.optional(v.picklist(TARGETS)),
  entries: EntriesSchema,
});

/** A sample of shell output that must come back shorter, with `keeps` in it, and expand to the original. */
const ShortenProbeSchema = v.object({
  kind: v.literal('shorten'),
  command: v.string(),
  sample: RelativePathSchema,
  keeps: v.array(v.string()),
});

/** A pack's `plugin.json`. `artifacts` is filled in when the pack is released. */
export const ManifestSchema = v.object({
  schemaVersion: v.literal(1),
  name: PackNameSchema,
  version: VersionSchema,
  description: v.string(),
  runtime: v.string(),
  hosts: v.array(v.string()),
  wiring: v.object({
    events: v.optional(v.array(v.picklist(EVENT_TYPES)), []),
    tools: v.optional(v.array(v.pipe(v.string(), v.regex(/^[a-z][a-z0-9_]*$/))), []),
  }),
  disclosures: v.pipe(v.array(v.string()), v.nonEmpty('a pack must say what it can see')),
  probe: v.variant('kind', [ShortenProbeSchema]),
  killNumber: v.optional(v.object({ costShare: v.optional(v.number()), description: v.string() })),
  artifacts: v.optional(v.array(ArtifactSchema), []),
});

export type Manifest = v.InferOutput<typeof ManifestSchema>;
export type Probe = Manifest['probe'];
export type Artifact = v.InferOutput<typeof ArtifactSchema>;
export type Entries = v.InferOutput<typeof EntriesSchema>;
