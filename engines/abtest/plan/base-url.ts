import { ToolkitError } from '../../../core/errors.ts';
import { ownUrl } from '../../../core/installation/proxy.ts';
import type { Account } from '../../../hosts/headless.ts';
import type { Host } from '../../../hosts/host.ts';
import { installedIn } from '../../../packs/proxy/index.ts';
import type { Context } from '../../context.ts';

/** Where the user's own sessions go, so that a gateway's key goes nowhere else. `undefined` for the provider itself. */
export async function baseUrlFor(
  context: Context,
  name: string,
  account: Account,
  host: Host,
): Promise<string | undefined> {
  const { env, home } = context;
  const routing = await host.routing?.();
  // Asked without the shell, whose corporate proxy could make it decline before it names the config's base URL.
  const found = routing?.discover((await host.setup()).locate(env), {});
  const candidate = found?.candidates.find(({ provider }) => provider === account.provider);
  const named = candidate?.configured || env[account.urlVariable ?? ''] || undefined;
  const route = installedIn(home)?.proxy.routes.find((one) => one.host === name && one.provider === account.provider);
  if (ownUrl(named) && !route) {
    throw new ToolkitError(`The base URL of ${host.title} is that of a toolkit proxy that is not installed here.`, {
      next: 'Remove that base URL, or set TOOLKIT_HOME to the installation that it belongs to.',
    });
  }
  const url = ownUrl(named) ? route?.upstream : named;
  if (url === undefined) return undefined;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new ToolkitError(`The base URL of ${host.title} is not an HTTP or HTTPS address.`, {
      next: 'Correct it in its config or your shell.',
    });
  }
  const isOwn = routing?.endpoints(account.provider).some((endpoint) => endpoint.url === url.replace(/\/$/, ''));
  return isOwn ? undefined : url;
}
