import { test } from 'vitest';
import { which } from '../../core/system/which.ts';

/**
 * A `test` for what not every system has. Give one entry per need: a reason if it is unmet, else something falsy.
 * An unmet need skips the test with its reason, and under CI=true fails it.
 */
export function testNeeding(...unmet) {
  const reason = unmet.find(Boolean);
  return (name, body) =>
    test(name, (context) => {
      if (reason && process.env.CI === 'true') throw new Error(`This test ${reason}.`);
      if (reason) context.skip(reason);
      return body(context);
    });
}

export const sealedNetwork = () => !process.env.TEST_SEALED && 'needs a network namespace (Linux, unshare and ip)';
export const program = (name) => !which(name, process.env) && `needs ${name}`;
