// Linux namespaces under strace. Neither kind of network leads anywhere, so verifying sends nothing.
import { existsSync } from 'node:fs';
import { execa } from 'execa';

export const ISOLATOR = 'unshare + strace';

/** `sealed` has only loopback. `routed` looks online, for a program that calls out only when it sees a network. */
export type Network = 'sealed' | 'routed';

const SYSTEM_CALLS =
  'execve,connect,sendto,sendmsg,sendmmsg,?open,openat,?creat,?mkdir,mkdirat,?rename,?renameat,renameat2,?link,linkat,?symlink,symlinkat';

/** Sockets of services that would look names up, or start services, outside the namespace. */
const SERVICE_FOLDERS = ['/run/dbus', '/run/nscd', '/run/systemd', '/run/user'];

/** Addresses that are reserved for documentation, on a link whose other end is in the same namespace. */
const ROUTE = [
  'link add eth0 type veth peer name peer0',
  'address add 198.51.100.2/24 dev eth0',
  'link set peer0 up',
  'link set eth0 up',
  'route add default via 198.51.100.1',
];

export const TOOL_PATH: string = `${process.env.PATH}:/usr/sbin:/sbin`;

/** The shell is process 1: it reaps daemons that have ended, and when it ends the kernel ends those that have not. */
export function isolated(traceFile: string, command: readonly string[]): [string, string[]] {
  const strace = ['-f', '--seccomp-bpf', '-qq', '-ttt', '-y', '-e', `trace=${SYSTEM_CALLS}`, '-e', 'signal=none'];
  const unshare = ['unshare', '-rnmpf', '--mount-proc', '--kill-child'];
  return ['strace', [...strace, '-o', traceFile, ...unshare, 'sh', '-c', '"$@"; exit', 'sh', ...command]];
}

/** Why there is no isolator here: `undefined` if there is one. */
export async function faultInIsolator(): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'only Linux has network namespaces and strace';
  const [program, args] = isolated('/dev/null', ['ip', ...(ROUTE[0] as string).split(' ')]);
  const { failed, stderr, code } = await execa(program, args, { env: { PATH: TOOL_PATH }, reject: false });
  const cause = code === 'ENOENT' ? 'strace is missing' : stderr?.split('\n')[0];
  return failed ? `it needs strace, iproute2 and user namespaces (${cause})` : undefined;
}

/** Runs inside the namespaces. Both runs see their own folder at the same path, so that only the network differs. */
export async function furnish(network: Network, folder: string, world: string): Promise<void> {
  await execa('mount', ['--bind', folder, world]);
  for (const dir of SERVICE_FOLDERS.filter(existsSync)) await execa('mount', ['-t', 'tmpfs', 'none', dir]);
  for (const words of ['link set lo up', ...(network === 'routed' ? ROUTE : [])]) await execa('ip', words.split(' '));
}
