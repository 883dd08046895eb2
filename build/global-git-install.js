// To prepare a git dependency, npm runs a second `npm install` in its temporary clone. Under --global that one is
// global too: it moves aside the folder that the first is filling, and puts there a link to the clone, which npm
// then deletes. These two steps mend that from `prepare`, and do nothing in any other install.
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** @returns {string | undefined} Where the package is being installed, in such an install. */
function destination() {
  const { _PACOTE_NO_PREPARE_: inner, npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
  if (!inner || isGlobal !== 'true' || !prefix) return undefined;
  return join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'toolkit');
}

/** @param {string} clone */
export function takeBackFolder(clone) {
  const folder = destination();
  if (!folder || !lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(folder) !== realpathSync(clone)) return;
  unlinkSync(folder);
  const aside = readdirSync(dirname(folder)).find((name) => name.startsWith('.toolkit-'));
  if (aside) renameSync(join(dirname(folder), aside), folder);
  else mkdirSync(folder);
}

/** The first install may have lost files of the pinned Node while its folder was away. @param {string} node */
export function completeNode(node) {
  const folder = destination();
  if (!folder) return;
  const from = dirname(dirname(node));
  for (const file of ['package.json', join('bin', basename(node))]) {
    const to = join(folder, 'node_modules', basename(from), file);
    if (!existsSync(to)) cpSync(join(from, file), to);
  }
}
