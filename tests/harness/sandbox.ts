import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { digestOf } from '../../core/system/files/digest.ts';
import { executableName } from '../../core/system/targets.ts';
import { builtRelease } from './release.ts';

/** A user's machine in a folder: a home, a git project, and an environment with no Node on PATH. */
export class Sandbox {
  /** Removed when the test ends. In `beforeAll`, pass `{ keep: true }` and call `dispose` yourself. */
  static create({ homeName = 'home', keep = false } = {}) {
    const sandbox = new Sandbox(mkdtempSync(join(tmpdir(), 'box-')), homeName);
    if (!keep) onTestFinished(() => sandbox.dispose());
    return sandbox;
  }

  constructor(root, homeName) {
    this.root = root;
    this.home = join(root, homeName);
    this.project = join(root, 'project');
    this.dataDir = join(this.home, '.toolkit');
    this.launcher = join(this.dataDir, 'bin', executableName('toolkit'));
    const temp = join(root, 'tmp');
    for (const dir of [this.home, join(this.project, '.git'), temp]) mkdirSync(dir, { recursive: true });
    const system = { SystemRoot: process.env.SystemRoot, USERPROFILE: this.home, TEMP: temp };
    this.env = {
      HOME: this.home,
      TMPDIR: temp,
      PATH: join(root, 'empty'),
      LANG: 'C.UTF-8',
      ...(process.platform === 'win32' && system),
    };
  }

  /** Never rejects: assert on `exitCode`. `all` is stdout and stderr together. */
  run(file, args, { env = {}, ...options } = {}) {
    const stdin = 'input' in options ? {} : { stdin: 'ignore' };
    const defaults = { cwd: this.project, extendEnv: false, reject: false, all: true, stripFinalNewline: false };
    return execa(file, args, { ...defaults, ...stdin, env: { ...this.env, ...env }, ...options });
  }

  /** Runs the release's unpacked binary. */
  async toolkit(args, options) {
    return this.run((await builtRelease()).binary, args, options);
  }

  async json(args, options) {
    const { stdout, exitCode } = await this.toolkit([...args, '--json'], options);
    return { exitCode, ...JSON.parse(stdout) };
  }

  async install(pack, ...args) {
    const result = await this.toolkit(['plugin', 'install', pack, '--yes', ...args]);
    if (result.failed) throw new Error(`The install failed:\n${result.all}`);
    return result;
  }

  async status(pack = 'hooks') {
    const { exitCode, packs } = await this.json(['plugin', 'status']);
    return { exitCode, ...packs.find(({ name }) => name === pack) };
  }

  /** Paths are relative to the home directory. */
  write(path, content) {
    const file = join(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    return file;
  }

  read(path) {
    return readFileSync(join(this.home, path), 'utf8');
  }

  editJson(path, change) {
    const data = JSON.parse(this.read(path));
    change(data);
    this.write(path, data);
  }

  /** Every file, folder and link in the home and the project, with its mode and digest. */
  snapshot({ dataDir = true } = {}) {
    const paths = [this.home, this.project].flatMap((dir) =>
      readdirSync(dir, { recursive: true }).map((name) => join(dir, name)),
    );
    const described = paths
      .filter((path) => dataDir || !path.startsWith(this.dataDir))
      .map((path) => {
        const stat = lstatSync(path);
        const content = stat.isSymbolicLink()
          ? readlinkSync(path)
          : stat.isFile()
            ? digestOf(readFileSync(path)).sha256
            : 'folder';
        return [relative(this.root, path), `${stat.mode.toString(8)} ${content}`];
      });
    return Object.fromEntries(described);
  }

  dispose() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
