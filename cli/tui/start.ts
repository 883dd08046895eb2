import { existsSync } from 'node:fs';
import type { Context } from '../../engines/context.ts';
import { Sources } from '../../engines/usage/sources/find.ts';
import { Period } from '../../engines/usage/sources/period.ts';
import { Dashboard } from './dashboard.ts';
import { Feed } from './data/feed.ts';
import type { ScopeOptions } from './data/overview.ts';
import { Workers } from './data/workers.ts';
import { loadLayoutEngine } from './layout-engine.ts';

/** Returns when the user has left, with the terminal as it was. */
export async function startDashboard(context: Context, scope: ScopeOptions, tab: string): Promise<void> {
  // A wrong flag is an error at the prompt, as it is for `stats`.
  new Period(scope);
  if (scope.path?.some((path) => !existsSync(path))) await Sources.find(context.env, scope.path);

  using workers = new Workers(context.command('').trim());
  using feed = new Feed(workers, scope.path);
  const dashboard = new Dashboard(feed, scope, tab);
  await loadLayoutEngine();
  await (await import('./screen.ts')).showScreen(dashboard);
}
