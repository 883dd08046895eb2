import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { pinnedNode } from './pinned-node.js';

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(`Error: ${message}`);
  process.exit(1);
}

/** @returns {string} */
export function requirePinnedNode() {
  const node = pinnedNode();
  if (!node) {
    fail(
      `The Node build that toolkit runs on is not installed for ${process.platform} on ${process.arch}.\n` +
        'Install again, without --omit=optional: its download may have failed. toolkit runs on Linux and macOS (x64, arm64) and Windows (x64).',
    );
  }
  return node;
}

/** A program that is there but "not found" lacks its loader. @param {string} node @param {Error} error @returns {never} */
export function failToStart(node, error) {
  const lacksLoader = 'code' in error && error.code === 'ENOENT' && existsSync(node);
  fail(
    lacksLoader
      ? 'toolkit needs glibc, and does not run on musl, as in Alpine. Use a Debian or Ubuntu base.'
      : error.message,
  );
}

/** Runs a script on the pinned Node, and ends as it ends. @param {string[]} args */
export function handOver(args) {
  const node = requirePinnedNode();
  const child = spawn(node, args, { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
    process.on(signal, () => child.kill(signal));
  child.on('error', (error) => failToStart(node, error));
  child.on('exit', (code, signal) => {
    if (!signal) process.exit(code);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}
