#!/usr/bin/env node
// This runs on whatever Node the user has, so it loads nothing of the bundle until it is on the pinned one.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { handOver, requirePinnedNode } from './hand-over.js';

if (realpathSync(process.execPath) === realpathSync(requirePinnedNode())) {
  createRequire(import.meta.url)('../dist/entry.cjs');
} else {
  handOver(process.argv.slice(1));
}
