import { cpSync, existsSync, linkSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { writeInto } from '../../build/files.ts';
import { readState, type State } from '../../core/installation/state.ts';
import { digestOf } from '../../core/system/files/digest.ts';
import { isWithin } from '../../core/system/files/paths.ts';
import { Home } from '../../core/system/home.ts';
import type { Prepared } from './runner.ts';
import { commitAll, HOME_FILES, PROJECT_FILES } from './samples.ts';

/** A user's machine in a folder: a home, a project and a temp folder, and what has changed in them. */
export class World {
  readonly project: string;
  readonly env: Record<string, string | undefined>;
  private readonly root: string;
  private readonly runner: Prepared;
  private readonly data: Home;
  private readonly watched: string[];
  private readonly baseline: Map<string, string>;
  /** Files and folders that a command was asked for, or that have been reported. */
  private readonly settled: string[] = [];

  constructor(root: string, runner: Prepared) {
    const { home } = runner;
    const temp = join(root, 'tmp');
    this.root = root;
    this.runner = runner;
    this.project = join(root, 'project');
    this.data = new Home(join(home, '.toolkit'));
    this.watched = [home, this.project, temp];
    mkdirSync(temp);
    for (const [name, text] of Object.entries(HOME_FILES)) writeInto(home, name, text);
    for (const [name, text] of Object.entries(PROJECT_FILES)) writeInto(this.project, name, text);
    commitAll(this.project, temp);
    const { SystemRoot } = process.env;
    const appData = { APPDATA: join(home, 'AppData'), LOCALAPPDATA: join(home, 'AppData') };
    const system =
      process.platform === 'win32'
        ? { SystemRoot, PATH: `${SystemRoot}\\System32`, USERPROFILE: home, TEMP: temp, ...appData }
        : { PATH: '/usr/bin:/bin', HOME: home, TMPDIR: temp, LANG: 'C.UTF-8' };
    this.env = { ...system, ...runner.env };
    this.baseline = this.snapshot();
  }

  get packCount(): number {
    return Object.keys(this.state().packs).length;
  }

  /** What is new, changed or gone outside the data dir and the recorded edits. Each path is returned once. */
  newStrays(step: { args: readonly string[]; output: string; mayWrite: boolean }): string[] {
    const now = this.snapshot();
    const recorded = this.state()
      .ledger.flatMap(({ path, createdDirs }) => [path, ...createdDirs])
      .map(this.runner.localPath);
    const changed = [...new Set([...now.keys(), ...this.baseline.keys()])]
      .filter((path) => now.get(path) !== this.baseline.get(path) && !recorded.includes(path))
      .sort();
    const strays: string[] = [];
    for (const path of changed) {
      if (this.settled.some((folder) => isWithin(folder, path))) continue;
      this.settled.push(path);
      // An export that the user names, or that a command makes in the project and says so, is the user's file.
      const told = [...step.args, isWithin(this.project, path) ? step.output : ''].join('\n');
      if (step.mayWrite && now.has(path) && told.includes(basename(path))) continue;
      const fate = !now.has(path) ? 'deleted' : this.baseline.has(path) ? 'changed' : 'left';
      const shown = isWithin(this.runner.home, path)
        ? join('~', relative(this.runner.home, path))
        : relative(this.root, path);
      strays.push(`${fate} ${shown}`);
    }
    return strays;
  }

  /** Returns a function that puts the installation back as it is now. Stray files stay. */
  checkpoint(): () => void {
    const saved = join(this.root, 'checkpoint');
    const paths = [this.data.root, ...this.state().ledger.map(({ path }) => this.runner.localPath(path))];
    const copies = paths.filter(existsSync).map((path, at) => [path, join(saved, String(at))] as const);
    rmSync(saved, { recursive: true, force: true });
    for (const [path, copy] of copies) this.copy(path, copy);
    return () => {
      for (const [path, copy] of copies) {
        rmSync(path, { recursive: true, force: true });
        this.copy(copy, path);
      }
    };
  }

  /** The binaries are large and never written to, so they are linked. */
  private copy(from: string, to: string): void {
    const filter = (source: string, destination: string): boolean => {
      const stat = lstatSync(source, { throwIfNoEntry: false });
      if (!stat?.isFile() || !/^toolkit(?:\.exe)?$/.test(basename(source))) return Boolean(stat && !stat.isSocket());
      linkSync(source, destination);
      return false;
    };
    mkdirSync(dirname(to), { recursive: true });
    cpSync(from, to, { recursive: true, preserveTimestamps: true, filter });
  }

  private state(): State {
    return readState(this.data);
  }

  private snapshot(): Map<string, string> {
    const found = new Map<string, string>();
    const visit = (dir: string): void => {
      for (const entry of readdirSync(dir, { withFileTypes: true })) {
        const path = join(dir, entry.name);
        if (path === this.data.root) continue;
        found.set(path, entry.isFile() ? digestOf(readFileSync(path)).sha256 : 'other');
        if (entry.isDirectory()) visit(path);
      }
    };
    this.watched.forEach(visit);
    return found;
  }
}
