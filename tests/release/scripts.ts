import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { ROOT } from '../../build/project.ts';
import { publicKeyText } from '../../core/installation/signature.ts';

/** Runs a maintainers' script as its npm script would, in the sandbox's project. */
export function runScript(sandbox, script, args, env = {}) {
  return sandbox.run(process.execPath, [join(ROOT, script), ...args], { env: { PATH: process.env.PATH, ...env } });
}

export function newKey(sandbox, name) {
  const { privateKey } = generateKeyPairSync('ed25519');
  const file = sandbox.write(`${name}.pem`, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  return { file, privateKey, text: publicKeyText(privateKey) };
}
