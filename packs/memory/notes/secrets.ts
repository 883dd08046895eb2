const MARK = '[REDACTED]';

const SECRET_NAME =
  '(?:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|private|secret|account|signing)[ _-]?key)';

/** The group `keep` is what stands before the secret and says what it was. Every repeat is bounded or cannot fail. */
const PATTERNS: Readonly<Record<string, RegExp>> = {
  'private key': /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{0,40}-----|$)/g,
  'access token': new RegExp(
    String.raw`(?<![\w-])(?:${[
      '(?:AKIA|ASIA)[A-Z0-9]{16}',
      String.raw`gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}`,
      String.raw`sk-(?:ant-|proj-)[\w-]{12,}|sk-(?=[\w-]{0,40}\d)[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}`,
      String.raw`xox[abeprs]-[\w-]{10,}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|SG\.[\w-]{16,64}\.[\w-]{16,}`,
      String.raw`(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}`,
      String.raw`eyJ[\w-]{8,4000}\.eyJ[\w-]{8,16000}\.[\w-]*`,
    ].join('|')})`,
    'g',
  ),
  webhook: /(?<keep>hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]{20,}/g,
  'password in a URL': /(?<keep>:\/\/[^\s:/@]{0,200}:)(?![$<{[])[^\s/]{1,200}(?=@)/g,
  'authorization header':
    /(?<keep>\b(?:Bearer|Authorization["']?: ?["']?(?:Basic|Token)) )(?=[\w+/.~=-]{0,40}[\d=])[\w+/.~=-]{12,}/gi,
  'assigned secret': new RegExp(
    // A value that names a variable, a path or a call is not the secret itself, and plain words are prose.
    String.raw`(?<keep>${SECRET_NAME}["']?(?: {0,3}(?::=|=>|[:=]) {0,3}| is |(?<=--[\w-]{1,30}) ))(?<value>"[^"\n]{4,500}"|'[^'\n]{4,500}'|[^\s"'\x60,;]{6,500})`,
    'gi',
  ),
};

const REFERENCE =
  /^(?:[$<{[%*~/]|\.\.?\/|https?:|process\.env|os\.|[A-Z]+(?:_[A-Z0-9]+)+\W*$|[\w.]+\(|[\d.,]+[a-z]{0,7}\W*$)/;

function isSecret(keep: string, value: string): boolean {
  const isQuoted = /^["']/.test(value);
  const bare = isQuoted ? value.slice(1, -1) : value.replace(/[.)!?]+$/, '');
  if (REFERENCE.test(bare) && !(/pass|pwd/i.test(keep) && /^\d+[a-z]*$/.test(bare))) return false;
  if (isQuoted) return !keep.endsWith(' is ') || /pass/i.test(keep);
  return keep.endsWith('=') || /\d|[a-z][!@#$%^&*]/i.test(bare) || (/pass/i.test(keep) && /[a-z][A-Z]/.test(bare));
}

/** Takes out what is likely a secret, and adds its kind to `found`. Redacting twice changes nothing more. */
export function redact(text: string, found: string[] = []): string {
  return Object.entries(PATTERNS).reduce(
    (rest, [kind, pattern]) =>
      rest.replace(pattern, (whole: string, ...details: unknown[]) => {
        const groups = details.at(-1);
        const { keep = '', value } = typeof groups === 'object' ? (groups as Record<string, string | undefined>) : {};
        if (value !== undefined && !isSecret(keep, value)) return whole;
        found.push(kind);
        return keep + MARK;
      }),
    text,
  );
}
