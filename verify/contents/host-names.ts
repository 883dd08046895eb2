import { isIPv4 } from 'node:net';

const IN_URL = /\b(?:https?|wss?|grpcs?):(?:\\?\/){2}(?:[^\s/@"'`]{1,200}@)?([a-z0-9][a-z0-9.-]{0,252})/gi;

/** In minified code `a.io` is a property, so a name with no scheme counts only at the start of a string. */
const IN_QUOTES =
  /["'`]((?:[a-z0-9-]{1,63}\.){1,8}(?:com|net|org|io|ai|dev|app|cloud|co)|\d{1,3}(?:\.\d{1,3}){3})["'`/:]/g;

/** Loopback, and the names that are reserved for examples. */
const NOWHERE = /(?:^|\.)(?:localhost|invalid|test|example|example\.(?:com|net|org))$|^127\.|^0\.0\.0\.0$/;

/** The hosts that a text names and that could be reached. A name that is put together at run time is not seen. */
export function hostNamesIn(text: string): string[] {
  const names = [...text.matchAll(IN_URL), ...text.matchAll(IN_QUOTES)].map(([, name = '']) =>
    name.toLowerCase().replace(/[.-]+$/, ''),
  );
  return [...new Set(names)].filter((name) => (isIPv4(name) || /\.[a-z]{2,}$/.test(name)) && !NOWHERE.test(name));
}
