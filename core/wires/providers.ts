import type { IncomingHttpHeaders } from 'node:http';

interface Endpoint {
  url: string;
  /** The shape of the credentials that it issues. */
  key: RegExp;
  /** A header that tells its logins from other tokens of that shape. */
  header?: string;
}

/** Where hosts go when the user has set no base URL. A key of another shape is somebody else's, and must not go there. */
export const ENDPOINTS = {
  anthropic: [{ url: 'https://api.anthropic.com', key: /^sk-ant-/ }],
  openai: [
    { url: 'https://api.openai.com/v1', key: /^sk-(?:(?:proj|svcacct|admin|None)-[\w-]+|[A-Za-z0-9]*T3BlbkFJ\w+)$/ },
    { url: 'https://chatgpt.com/backend-api/codex', key: /^eyJ[\w-]+\.[\w-]+\.[\w-]+$/, header: 'chatgpt-account-id' },
  ],
} as const satisfies Record<string, readonly Endpoint[]>;

export type Endpoints = readonly Endpoint[];

const CREDENTIAL_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];

/** `undefined` if the request holds a credential that none of them issued. */
export function endpointFor(endpoints: Endpoints, headers: IncomingHttpHeaders): string | undefined {
  const keys = CREDENTIAL_HEADERS.flatMap((name) => headers[name] || []).map((key) => key.replace(/^Bearer\s+/i, ''));
  return endpoints.find(({ key, header }) => keys.every((given) => key.test(given)) && (!header || headers[header]))
    ?.url;
}
