import { once } from 'node:events';
import { execa, execaSync } from 'execa';
import { which } from '../../core/system/which.ts';
import { sized } from './scale.ts';

export const mountNamespace = () =>
  (process.platform !== 'linux' ||
    !which('nsenter', process.env) ||
    execaSync('unshare', ['-rm', 'true'], { reject: false }).failed) &&
  'needs a mount namespace (Linux, unshare and nsenter)';

/** The program is too large to copy, and is only ever read. */
const MOVE_TO_TMPFS = `
  mkdir -p "$DIR.real" && mount --bind "$DIR" "$DIR.real" && mount -t tmpfs -o size=${sized(24, 400)}m,mode=700 none "$DIR"
  tar -C "$DIR.real" --exclude ./bin --exclude ./artifacts -cf - . | tar -C "$DIR" -xpf -
  for part in bin artifacts; do mkdir "$DIR/$part" && mount --bind "$DIR.real/$part" "$DIR/$part"; done`;

/** Moves the machine's data dir to a small disk that only its own programs see. */
export async function smallDisk(machine) {
  await machine.stopProxy();
  const holder = execa('unshare', ['-rm', 'sh', '-c', 'echo; read line'], { reject: false });
  await once(holder.stdout, 'data');
  const enter = [which('nsenter', process.env), '-t', String(holder.pid), '-U', '-m', '--preserve-credentials'];
  const env = { DIR: machine.box.dataDir };
  const shell = (script) => execa(enter[0], [...enter.slice(1), 'sh', '-ec', script], { env });
  await shell(MOVE_TO_TMPFS);
  machine.through = [...enter, which('env', process.env), '-C', machine.box.project];
  return {
    shell,
    fill: () => shell('! cat /dev/zero > "$DIR/filler"'),
    free: () => shell('rm "$DIR/filler"'),
    /** For the programs that start from now on, as in a host's sandbox. */
    protect: () => shell('mount --rbind "$DIR" "$DIR" && mount -o remount,bind,ro "$DIR"'),
    unprotect: () => shell('umount -l "$DIR"'),
    async dispose() {
      await machine.stopProxy();
      machine.through = [];
      holder.stdin.end();
      await holder;
    },
  };
}
