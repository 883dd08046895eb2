import * as v from 'valibot';
import { EVENT_TYPES } from '../kernel/events.ts';
import { TARGETS } from '../system/targets.ts';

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

const expectedText = v.pipe(v.string(), v.nonEmpty());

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

/** A note that must be found by `question`, be read back, and be named to a new session where the host allows. */
const RecallProbeSchema = v.object({
  kind: v.literal('recall'),
  tools: v.object({ save: v.string(), search: v.string(), get: v.string() }),
  note: v.object({ title: expectedText, text: expectedText }),
  question: expectedText,
});

/** Each call of one of the pack's tools must answer with `expect` in it. `proves` says what that shows. */
const CallsProbeSchema = v.object({
  kind: v.literal('calls'),
  calls: v.pipe(
    v.array(v.object({ tool: v.string(), input: v.record(v.string(), v.unknown()), expect: expectedText })),
    v.nonEmpty(),
  ),
  proves: v.string(),
});

/** A request along each base URL must come through the pack shorter, and the expand tool must answer. */
const RelayProbeSchema = v.object({ kind: v.literal('relay') });

/** `input` goes to the pack's hook on stdin, as JSON. What the hook prints must contain `expect`. */
const ProgramHookProbeSchema = v.object({ kind: v.literal('program-hook'), input: v.unknown(), expect: expectedText });

/** `tool` of the pack's own MCP server is called with `input`. Its answer must contain `expect`. */
const ProgramToolProbeSchema = v.object({
  kind: v.literal('program-tool'),
  tool: v.string(),
  input: v.record(v.string(), v.unknown()),
  expect: expectedText,
});

/** The native binary of a pack that is not ours, and how hosts are to start it. */
const ProgramSchema = v.object({
  binary: v.pipe(v.string(), v.regex(/^\w[\w.-]*$/, 'expected a file name')),
  rewritesCommands: v.boolean(),
  server: v.optional(v.object({ args: v.array(v.string()) })),
  hooks: v.optional(
    v.array(
      v.object({ host: v.string(), event: v.string(), matcher: v.optional(v.string()), args: v.array(v.string()) }),
    ),
    [],
  ),
});

/** A pack's `plugin.json`. `artifacts` is filled in when the pack is released. */
export const ManifestSchema = v.object({
  schemaVersion: v.literal(1),
  name: PackNameSchema,
  version: VersionSchema,
  description: v.string(),
  runtime: v.string(),
  hosts: v.array(v.string()),
  wiring: v.optional(
    v.object({
      events: v.optional(v.array(v.picklist(EVENT_TYPES)), []),
      tools: v.optional(v.array(v.pipe(v.string(), v.regex(/^[a-z][a-z0-9_]*$/))), []),
      /** It uses our mod, in a host that loads one. Only a pack that is compiled in can. */
      mod: v.optional(v.boolean()),
      /** Hosts send their models' requests to the pack. Only a pack that is compiled in can serve them. */
      baseUrl: v.optional(v.boolean()),
      /** It answers those requests over TLS, with a certificate of the installation. */
      tls: v.optional(v.boolean()),
    }),
    {},
  ),
  program: v.optional(ProgramSchema),
  disclosures: v.pipe(v.array(v.string()), v.nonEmpty('a pack must say what it can see')),
  /** What of the user's is in the pack's folder, such as "Your notes". A removal says where it stays. */
  keeps: v.optional(v.string()),
  probe: v.variant('kind', [
    CallsProbeSchema,
    ProgramHookProbeSchema,
    ProgramToolProbeSchema,
    RecallProbeSchema,
    RelayProbeSchema,
    ShortenProbeSchema,
  ]),
  killNumber: v.optional(v.object({ costShare: v.optional(v.number()), description: v.string() })),
  artifacts: v.optional(v.array(ArtifactSchema), []),
});

export type Manifest = v.InferOutput<typeof ManifestSchema>;
export type Probe = Manifest['probe'];
export type Artifact = v.InferOutput<typeof ArtifactSchema>;
export type Entries = v.InferOutput<typeof EntriesSchema>;

const REWRITE_WARNING =
  'It REWRITES the commands that your agent asks for. Hosts check the rewritten command, so your allow and deny rules may no longer apply as you wrote them.';

/** What the user has to agree to. The installer adds what a pack's own words must not be able to leave out. */
export function disclosuresOf({ disclosures, program }: Manifest): string[] {
  if (!program) return disclosures;
  const runs = `It is a program from another publisher (${program.binary}), and runs with your rights.`;
  return [runs, ...(program.rewritesCommands ? [REWRITE_WARNING] : []), ...disclosures];
}
