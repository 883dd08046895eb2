// Secrets that are known by their own form: secretlint's recommended rules, and the forms that those lack.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { type Medium, type Secret, valuesOf } from './secret.ts';

/**
 * Rules that are left out: a comment must not switch the check off, the GCP rule opens files, and the two for URLs
 * report the whole address, where `passwords.ts` finds the password alone.
 */
const LEFT_OUT = /-(?:filter-comments|gcp|basicauth|database-connection-string)$/;

const CERTAIN_TOKEN = new RegExp(
  String.raw`(?<![\w-])(?:${[
    String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
    String.raw`AIza[\w-]{35,}|GOCSPX-[\w-]{28,}|ya29\.[\w-]{50,}`,
    String.raw`gl(?:pat|ptt|dt|rt|cbt|oas|soat|imt|agent|ft)-[\w-]{20,}(?:\.[\w-]+)*`,
    String.raw`github_pat_\w{60,}|sk-(?:ant|proj|or)-[\w-]{40,}|xox[abeprs]-\d{10}[\w-]*`,
    String.raw`pypi-AgE[\w-]{50,}|do[opr]_v1_[0-9a-f]{64}|AGE-SECRET-KEY-1[A-Z0-9]{58}`,
  ].join('|')})`,
  'dg',
);
const LIKELY_TOKEN = new RegExp(
  String.raw`(?<![\w-])(?:${[
    String.raw`gh[pousr]_\w{20,}|github_pat_\w{20,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}`,
    String.raw`sk-(?:ant-|proj-)[\w-]{12,}|sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}`,
    String.raw`xox[abeprs]-[\w-]{10,}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|SG\.[\w-]{16,64}\.[\w-]{16,}|\d{8,10}:AA[\w-]{33}`,
    String.raw`(?:xai-|pplx-|gsk_|r8_|nvapi-|ntn_|sbp_|dapi|tskey-\w{3,8}-)[A-Za-z0-9][\w-]{0,20}[A-Za-z0-9]{24,}`,
    // A private key's first line in base64, as kubeconfig and Kubernetes secrets hold it.
    String.raw`LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)[\w+/=]{20,}`,
    String.raw`eyJ[\w-]{8,4000}\.eyJ[\w-]{8,16000}\.[\w-]*`,
  ].join('|')})`,
  'dg',
);
const WEBHOOK = /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/(?<value>[\w/-]{20,})/dg;
/** Output is often cut, so a key with no end line goes on for as long as its lines look like it. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----BEGIN)[\s\S]){0,16000}?-----END [A-Z ]{0,40}-----|(?:[\s\S]{1,80}?[A-Za-z0-9+/=]{20,})+)/dg;
/** Code that handles keys names the first and last lines too, but has no key right after the first. */
const KEY_BODY = /^-----[A-Z ]+-----(?:[\W\d]|[A-Z][\w-]{3,12}: [^\n]{1,60}?\s){0,60}?[A-Za-z0-9+/]{32}/;
const PLACEHOLDER = /x{8}|X{8}|[-_]x{4,}$|EXAMPLE|[-_]your[-_]|^xox.-[a-zA-Z-]+$/;

/** A file is first checked for keys and then redacted. Remembering that it had none spares the costliest search. */
let lastWithoutTokens = '';

/** Nothing else looks like these, so a file that holds one is a secret as a whole. */
export function certainTokens(text: string): Secret[] {
  if (text === lastWithoutTokens) return [];
  const found = [
    ...valuesOf(text, 'private key', PRIVATE_KEY, (value) => KEY_BODY.test(value)),
    ...valuesOf(text, 'access token', CERTAIN_TOKEN, (value) => !PLACEHOLDER.test(value)),
    ...bySecretlint(text),
  ];
  if (found.length === 0) lastWithoutTokens = text;
  return found;
}

/** Tokens that are cut short or of a looser form, as tests and examples have them too. */
export function likelyTokens(text: string, medium: Medium): Secret[] {
  const isReal = (value: string): boolean => !PLACEHOLDER.test(value) && /\d|[a-z][A-Z]/.test(value);
  const keys = medium === 'text' ? valuesOf(text, 'private key', PRIVATE_KEY, (value) => /[\w+/]{8}/.test(value)) : [];
  return [
    ...keys,
    ...valuesOf(text, 'access token', LIKELY_TOKEN, isReal),
    ...valuesOf(text, 'webhook', WEBHOOK, isReal),
  ];
}

/** The rules are called through their own interface, since secretlint's runner is asynchronous and profiles each call. */
function bySecretlint(text: string): Secret[] {
  const found: Secret[] = [];
  for (const rule of rules.filter(({ meta }) => !LEFT_OUT.test(meta.id))) {
    const kind = rule.meta.id.endsWith('privatekey') ? 'private key' : 'access token';
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (messageId, data) => ({ message: '', messageId: String(messageId), data }),
      ignore() {},
      report({ message, range }) {
        // Some ranges start at the secret's name and end too soon, but the message quotes the secret itself.
        const quoted = Object.values(message.data ?? {}).find((value) => String(value).length === range[1] - range[0]);
        const start = Math.max(range[0], quoted ? text.indexOf(String(quoted), range[0]) : 0);
        const end = start + range[1] - range[0];
        if (!PLACEHOLDER.test(text.slice(start, end))) found.push({ kind, start, end });
      },
    };
    void rule.create(context, {}).file?.({ content: text, contentType: 'text' } as SecretLintSourceCode);
  }
  return found;
}
