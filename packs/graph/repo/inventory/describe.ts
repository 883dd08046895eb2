import { posix } from 'node:path';
import { roleOf } from '../../files/role.ts';
import { isGeneratedText, skipByName, skipByText, skipFolder } from '../../files/skip.ts';
import { isReceipt } from '../output/marks.ts';
import type { FileKind } from '../receipts/common.ts';
import { fileTypeOf } from './languages.ts';

const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|__snapshots__|testdata|fixtures?|e2e|[\w.]+[-_.]tests?)\//i;
const DOCS_FOLDER = /^docs?\//i;
/** Named like prose, and part of the build. */
const BUILD_TEXT = /(?:^|\/)(?:cmakelists|requirements[^/]*|constraints)\.txt$|^(?!docs?\/).*\.html?$/is;

/** What a path, and the text if it has been read, say of a file. */
export function describe(
  path: string,
  text: string | undefined,
  moduleDepth: number,
): { path: string; language: string; kind: FileKind; module: string } {
  const folders = path.split('/').slice(0, -1);
  const module = folders.slice(0, moduleDepth).join('/') || '.';
  return { path, language: fileTypeOf(path).name, kind: kindOf(path, folders, text), module };
}

export function looksSecret(path: string, text: string | undefined): boolean {
  const name = posix.basename(path);
  return skipByName(name) === 'secret' || (text !== undefined && skipByText(name, text) === 'secret');
}

function kindOf(path: string, folders: readonly string[], text = ''): FileKind {
  const name = posix.basename(path);
  const role = roleOf(path);
  if (role === 'vendored' || skipByName(name) === 'generated' || folders.some(skipFolder)) return 'generated';
  if (isGeneratedText(name, text) || isReceipt(text)) return 'generated';
  // An example's tests are tests too.
  if (role === 'test' || TEST_FOLDER.test(path) || roleOf(name) === 'test') return 'test';
  if (role === 'history' || (role === 'prose' && !BUILD_TEXT.test(path)) || DOCS_FOLDER.test(path)) return 'docs';
  return 'source';
}
