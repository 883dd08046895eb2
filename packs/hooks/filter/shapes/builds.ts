import { isError } from '../error-lines.ts';
import { dropping, type Filter } from '../filter.ts';
import { startingWithAny, untagged } from './line-start.ts';

const STEP = startingWithAny(
  / {1,12}(?:Compiling|Checking|Download(?:ing|ed)|Fresh|Documenting) [\w-]+ v\d/, // cargo
  /> (?:@[\w.-]+\/)?[\w.-]+@\d\S* [\w:-]+$/, // npm
  /go: (?:downloading|finding|extracting) /,
  / {0,4}(?:Collecting \S|Requirement already satisfied: |Using cached \S|Downloading \S+(?:whl|gz|metadata) \()/, // pip
  / {0,4}(?:Preparing metadata|Getting requirements|Installing build dependencies|Building wheel for|Created wheel for|Stored in directory|Attempting uninstall|Found existing installation|Uninstalling \S+:$|Successfully uninstalled)/,
  / *━{10,} /,
  /npm (?:http|timing|sill|verb)\w* /,
  /(?:➤ YN0013: |\[[1-5]\/[45]\] (?:Resolving|Fetching|Linking|Building|Validating))/, // yarn
  /(?:Fetching|Installing|Using) [\w.-]+ \d[\w.]*(?: \(\S+\)| with native extensions)?$/, // bundler
  / {2}- (?:Downloading|Installing|Locking) \S+ \(/, // composer, poetry
  /(?:Get|Hit|Ign):\d+ /, // apt
  /(?:Selecting previously unselected|Preparing to unpack|Processing triggers for|\(Reading database) /,
  /(?:Unpacking|Setting up) \S+ \(/,
  /(?:\[INFO\] )?Download(?:ing|ed) from [\w.-]+: /, // Maven
  /\[INFO\](?: *$| -{3}| Scanning for| Copying \d| skip non existing| Using | Nothing to compile| Changes detected| Recompiling| No sources| {2}T E S T S)/,
  /> Task :\S+(?: UP-TO-DATE| NO-SOURCE| FROM-CACHE| SKIPPED)?$/, // Gradle
  / {2}(?:Restored \S|Determining projects to restore)/, // dotnet
  /\[ *\d+(?:%|\/\d+)\] (?:Building|Linking|Built target|Generating|Compiling) /, // CMake, Ninja, Swift
  /-- (?:Detecting |Check for working |Looking for |Performing Test )/,
  /g?make(?:\[\d+\])?: (?:Entering|Leaving) directory /,
  / {2}(?:CC|CXX|AR|LD|CCLD|CXXLD) {2,}\S+$/,
  /checking (?:for|whether|if|how) .{1,200}\.\.\. /, // configure
  /#\d+ (?:sha256:|extracting |transferring |resolve |DONE |CACHED$)/, // docker
  /[0-9a-f]{12}: (?:Pulling fs layer|Waiting|Downloading|Verifying Checksum|Download complete|Extracting|Pull complete|Already exists|Preparing|Pushed|Layer already exists)/,
  / ---> (?:[0-9a-f]{12}|Using cache|Running in )/,
);

/** mise announces and times each task. */
const TASK = /^\[[\w:.-]{1,40}\] (?:\$ |Finished in \d)/;
const FEWEST = 2;

export const builds: Filter = {
  name: 'builds',
  summary: 'steps of package installs and builds that went well',
  reads: ['output', 'status'],
  apply(lines) {
    const steps = lines.map(
      (line) => line.length > 5 && (STEP.test(untagged(line)) || TASK.test(line)) && !isError(line),
    );
    // The last step before other output says what that output is about.
    return dropping(lines, 'build step', (_, at) => steps[at] === true && steps[at + 1] === true, FEWEST);
  },
};
