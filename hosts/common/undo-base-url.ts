import type { Route } from '../../core/installation/proxy.ts';

/**
 * What to do by hand with the setting that holds our base URL. Where it replaced the user's own, deleting it would send
 * a gateway's key to the provider, so theirs is named, without its password or query.
 */
export function undoBaseUrl(setting: string, { upstream, fromShell }: Route): string {
  if (!upstream || fromShell) return `delete ${setting}`;
  const { origin, pathname, href } = new URL(upstream);
  const shown = origin + pathname.replace(/\/$/, '');
  return `set ${setting} back to ${shown}${href.replace(/\/$/, '') === shown ? '' : ' (with its password or query)'}`;
}
