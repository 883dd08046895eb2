import { isError } from '../error-lines.ts';
import { dropping, type LineFilter } from '../filter.ts';
import { untagged, wholeLineOf } from './line-start.ts';

/** Each is matched to its end, so a step with any remark, such as SKIPPED or NO-SOURCE, is not one of these. */
const STEP = wholeLineOf(
  / {1,12}(?:Compiling|Checking|Download(?:ing|ed)|Documenting) [\w-]+ v\d\S*(?: \(\S+\))?/, // cargo
  /go: (?:downloading|extracting) \S+ v\S+/,
  /Collecting \S+(?: \(from .{1,300}\))?/, // pip
  /Requirement already satisfied: \S+ in \S+ \(from .{1,300}\) \(\S+\)/,
  / {0,4}(?:Using cached|Downloading) \S+(?:whl|gz|metadata)(?: \([\d.]+ \w+\))?/,
  / {2}(?:Preparing metadata|Getting requirements|Installing build dependencies|Building wheel for).{0,100} \.\.\. done/,
  / *━{10,} ([\d.]+)\/\1 \w+ [\d.]+ \w+\/s (?:eta )?[\d:]+/,
  /npm http (?:fetch GET (?:200|304)|cache) \S+ \d+ms(?: \(cache \w+\))?/,
  /\[[1-5]\/[45]\] (?:Resolving|Fetching|Linking|Building|Validating) [\w .]+/, // yarn
  /Fetching [\w.-]+ \d[\w.]*(?: \(\S+\))?/, // bundler
  / {2}- Downloading \S+ \(\S+\)/, // composer
  /(?:Get|Hit):\d+ \w+:\/\/\S+ [\w /.:+~-]+(?:\[[\d.,]+ \w+\])?/, // apt
  /Selecting previously unselected package \S+/,
  /(?:Preparing to unpack \S+|(?:Unpacking|Setting up|Processing triggers for) \S+ \(\S+\)) \.\.\./,
  /(?:\[INFO\] )?Download(?:ing|ed) from [\w.-]+: \S+(?: \([\w ./]+\))?/, // Maven
  /\[INFO\](?: *| -{20,}| Scanning for projects\.\.\.)/,
  /> Task :\S+/, // Gradle
  / {2}Restored \S+ \(in [\d.]+ \w+\)\./, // dotnet
  /\[ *\d+(?:%|\/\d+)\] (?:Building \w+ object|Linking \w+ (?:executable|\w+ library)|Built target) \S+/, // CMake, Ninja
  / {2}(?:CC|CXX|AR|LD|CCLD|CXXLD) {2,}\S+/,
  /#\d+ (?:extracting sha256:\w+|sha256:\w+ [\d.]+\w+ \/ [\d.]+\w+)(?: [\d.]+s)? done/, // docker
);
const LAYER =
  /^([0-9a-f]{12}): (?:Pulling fs layer|Waiting|Verifying Checksum|Download complete|Preparing|(Pull complete|Pushed))$/;
const DIRECTORY = /^g?make(?:\[\d+\])?: (Entering|Leaving) directory (.*)/;
const LAST_STEP = /^\[(?:100%|(\d+)\/\1)\] /;
/** A build that stops short may have had this many steps under way. */
const UNDER_WAY = 16;

/** An image's layer that never arrived keeps its lines. */
function markLayers(lines: readonly string[], steps: boolean[]): void {
  const complete = new Set<string>();
  for (let at = lines.length - 1; at >= 0; at--) {
    const [, layer, end] = LAYER.exec(lines[at] ?? '') ?? [];
    if (layer && end) complete.add(layer);
    if (layer && complete.has(layer)) steps[at] = true;
  }
}

/** The paths in a message are relative to make's directory, so its lines go only if there was no message in it. */
function markQuietDirectories(lines: readonly string[], steps: boolean[]): void {
  const entered = new Map<string, number>();
  for (const [at, line] of lines.entries()) {
    const [, verb, directory = ''] = DIRECTORY.exec(line) ?? [];
    const start = entered.get(directory);
    if (verb === 'Entering') entered.set(directory, at);
    else if (verb && start !== undefined) steps[start] = steps[at] = true;
    else if (!steps[at] && entered.size > 0) entered.clear();
  }
}

export const builds: LineFilter = {
  name: 'builds',
  summary: 'steps of package installs and builds that ran without a remark',
  reads: ['output', 'status'],
  apply(lines) {
    const steps = lines.map((line) => line.length < 1000 && STEP.test(untagged(line)) && !isError(line));
    markLayers(lines, steps);
    markQuietDirectories(lines, steps);
    const last = lines.findLastIndex((line) => line !== '');
    if (steps[last] && !LAST_STEP.test(lines[last] ?? '')) steps.fill(false, Math.max(0, last + 1 - UNDER_WAY));
    // The last step before other output says what that output is about.
    return dropping(lines, 'build step', (_, at) => steps[at] === true && steps[at + 1] === true);
  },
};
