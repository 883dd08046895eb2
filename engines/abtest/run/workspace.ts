import { randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import { type Env, Home } from '../../../core/system/home.ts';

const NAME = /^toolkit-bench-[0-9a-f]{12}$/;
/** What programs need to start and to reach the network. All else stays behind, unless the task file names it. */
const INHERITED =
  /^(?:PATH|SHELL|USER|LOGNAME|LANG|LC_\w+|TZ|(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|SystemRoot|SystemDrive|windir|COMSPEC|PATHEXT|ProgramFiles|ProgramData)$/i;

/** One run's machine in a folder: a home, a data dir, and a copy of the repository. */
export class Workspace {
  readonly root: string;
  readonly home: string;
  readonly project: string;
  readonly temp: string;
  readonly dataDir: Home;

  /** Not below the user's home, where a host would find their instructions in a parent folder. */
  static fresh(): Workspace {
    return new Workspace(join(realpathSync(tmpdir()), `toolkit-bench-${randomBytes(6).toString('hex')}`));
  }

  constructor(root: string) {
    if (!NAME.test(basename(root))) {
      throw new ToolkitError(`${root} is not a folder that bench made.`, {
        next: 'Take "underway" out of results.json.',
      });
    }
    this.root = root;
    this.home = join(root, 'home');
    this.project = join(root, 'project');
    this.temp = join(root, 'tmp');
    this.dataDir = new Home(join(this.home, '.toolkit'));
  }

  create(): void {
    for (const dir of [this.root, this.home, this.project, this.temp]) mkdirSync(dir, { mode: 0o700 });
    writeFileSync(join(this.home, '.gitconfig'), '[user]\nname = bench\nemail = bench@localhost\n');
  }

  /** The environment of everything that runs here. It holds no login. */
  env(users: Env, passed: readonly string[]): Env {
    const { home, temp } = this;
    return {
      ...Object.fromEntries(Object.entries(users).filter(([name]) => INHERITED.test(name) || passed.includes(name))),
      ...{ HOME: home, TMPDIR: temp, TOOLKIT_HOME: this.dataDir.root },
      ...(process.platform === 'win32' && {
        ...{ USERPROFILE: home, TEMP: temp, TMP: temp },
        ...{ APPDATA: join(home, 'AppData', 'Roaming'), LOCALAPPDATA: join(home, 'AppData', 'Local') },
      }),
    };
  }

  async remove(): Promise<void> {
    const remove = (): Promise<void> => rm(this.root, { recursive: true, force: true, maxRetries: 5 });
    await remove().catch(() => {
      // Some build tools leave read-only folders.
      makeWritable(this.root);
      return remove();
    });
  }
}

function makeWritable(dir: string): void {
  chmodSync(dir, 0o700);
  for (const entry of readdirSync(dir, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(join(dir, entry.name));
}
