import type { RequestEvent } from './events.ts';

/** Counts each request once, however many rows, files and forks repeat it. */
export class RequestSet {
  private readonly byId = new Map<string, RequestEvent>();

  /** The first sighting says whose it is. The largest output is kept, since some are logged before the stream ends. */
  add(request: RequestEvent): void {
    const known = this.byId.get(request.id);
    if (!known) this.byId.set(request.id, request);
    else if (request.usage.output > known.usage.output) known.usage = request.usage;
  }

  has({ id, copyOf }: RequestEvent): boolean {
    return this.byId.has(id) || (copyOf !== undefined && this.byId.has(copyOf));
  }

  /** With the copies that forks hold of their parents' requests. */
  all(): RequestEvent[] {
    return [...this.byId.values()];
  }

  billed(): RequestEvent[] {
    return this.all().filter((request) => !this.isCopy(request));
  }

  /** The request that is billed under this id, if any is. */
  billedAs(id: string): RequestEvent | undefined {
    const request = this.byId.get(id);
    return request && !this.isCopy(request) ? request : undefined;
  }

  private isCopy({ copyOf }: RequestEvent): boolean {
    return copyOf !== undefined && this.byId.has(copyOf);
  }
}
