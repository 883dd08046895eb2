// Secrets that have no form of their own, and are known by what stands before them. secretlint has no rules for these.
import { MARK, type Medium, type Secret, valuesOf } from './secret.ts';

const QUOTED = String.raw`\\"[^"\n]{1,500}?\\"|"(?:[^"\\\n]|\\.){1,500}"|'[^'\n]{1,500}'`;
const ARGUMENT = String.raw`(?<value>${QUOTED}|[^\s"'\x60;|]{1,500})`;
const IN_COMMAND = String.raw`\b(?:[^\n;|&]|\\\n){0,300}?\s`;

const URL_PASSWORD = /:\/\/(?<user>[^\s:/"'`]{0,200}):(?<value>[^\s/"'`]{1,200})@(?=[\w[$%{])/dg;
/** People type a database's password as it is, with its slashes. Such a URL has no `@` after its host. */
const DATABASE_URL_PASSWORD =
  /\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|mssql|smtps?)(?:\+\w{1,20})?:\/\/(?<user>[^\s:/"'`]{0,200}):(?!\d{1,5}[/?,])(?<value>[^\s"'`?,]{1,200})@(?=[\w[$%{])/dg;
/** A key in the place of the user, and the signature that makes a link work for anyone. */
const URL_KEY = /(?::\/\/(?=\w{20,200}@)|[?&;](?:sig|(?:X-(?:Amz|Goog)-)?Signature)=)(?<value>[\w%+/=~-]{20,2000})/dgi;
const PIPED_PASSWORD = new RegExp(
  String.raw`\b(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) ${ARGUMENT} ?\| ?(?:sudo(?: -\w+){0,3} -\w?S|[^\n;|&]{0,200}--(?:password-stdin|with-token))`,
  'dg',
);
const HEADER =
  /\b(?:Bearer|Authorization\\?["']?: ?\\?["']?(?:Basic|Token|Bot|ApiKey)) (?<value>[\w+/.~=-]{12,4000})/dgi;
const COOKIE =
  /\bCookie: ?(?:[^\n;]{0,200}; ?){0,20}?[\w.-]{0,40}(?:sess|sid|auth)[\w.-]{0,20}=(?<value>[\w%+/.=-]{16,4000})/dgi;

/** Programs that take a password after a short flag, and statements that take one after a keyword. */
const ARGUMENTS = [
  String.raw`\b(?:mysql\w{0,10}|mariadb[\w-]{0,10}|7za?|unrar)${IN_COMMAND}-p`,
  String.raw`\b(?:sshpass|mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|registry) login)${IN_COMMAND}-p ?`,
  String.raw`\b(?:redis|valkey)-cli${IN_COMMAND}-a `,
  String.raw`\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)${IN_COMMAND}-P ?`,
  String.raw`\bopenssl (?:enc|aes[\w-]{0,12})${IN_COMMAND}-k `,
  String.raw`\bldap[a-z]{3,6}${IN_COMMAND}-w ?`,
  String.raw`\bcurl${IN_COMMAND}(?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{1,100}:`,
  String.raw`\s-(?:pass(?:in|out|word)? pass:|(?:store|key)pass )`,
  String.raw`\b(?:IDENTIFIED (?:WITH \w+ )?BY|identified by|PASSWORD|with password) (?=')`,
  String.raw`\bmachine \S+\s+login \S+\s+password `,
];
const PASSWORD_ARGUMENT = new RegExp(`(?:${ARGUMENTS.join('|')})${ARGUMENT}`, 'dg');

const KEYWORD = '(?:pass(?:w(?:or)?d|phrase)?|pwd?|secret|token|key|credentials?|auth)';
const SUFFIX = String.raw`(?:_?\d{1,2}|_(?:base|prod|production|staging|dev|live|old|new)|-data)?`;
const SEPARATOR = [
  String.raw`(?:\\?["'\x60]\]?|\*\*)?(?:: ?(?:str|string))? {0,24}(?::=|=>|\?=|[:=](?!=|:))(?:\*\*)? {0,24}`,
  // Prose, a flag, a Dockerfile, XML, PHP's define, and a variable's name and value as Kubernetes lists them.
  ' is ',
  String.raw`(?<=(?:\s--|\bENV |\bset(?:env|x| -g?x)? )[\w.-]{1,40}) `,
  String.raw`(?<=<[\w:.-]{1,40})>`,
  String.raw`(?<=define\( ?["']\w{1,40})["'], ?`,
  String.raw`["']?\r?\n {0,40}value: `,
  String.raw`\\?",\s{0,60}\\?"(?:Parameter)?value\\?": ?`,
].join('|');
const BARE = String.raw`(?:[^\s"'\x60,;&<\\]|[&,](?![\w-]{1,40}=|[\s&]|$)){1,4000}`;
/** The value is looked at and not consumed, since one that is no secret may hold the name of another. */
const ASSIGNMENT = new RegExp(
  String.raw`(?<keyword>${KEYWORD})${SUFFIX}(?<separator>${SEPARATOR})(?=(?<value>${QUOTED}|\x60[^\x60\s]{1,500}\x60|${BARE}))`,
  'dgi',
);

const PASSWORD_NAME = /(?:passw(?:or)?d|passphrase|(?:^|_|db|pg|ssh|smtp|root|admin|user)(?:pass|pwd?))$/;
const LOGIN_NAME = /(?:^|(?:db|database|datasource|admin|root|user|smtp|mail|redis)_)password$/;
const KEY_NAME =
  /(?:secret|token|(?:api|access|private|secret|account|signing|master|encryption|license|client|app|auth)_?key)$/;
const VAGUE_NAME = /(?:^|_)(?:key|credentials?|auth)$/;
/** Tokens of a parser, a model or a listing, and keys that are meant to be seen. */
const HARMLESS_NAME =
  /(?:^|_)(?:page|next|continuation|max|[be]os|pad|unk|sep|public|pub|publishable|cache|sort)_[a-z]+$/;

/** Stands for a secret that is kept elsewhere: a variable, a template, a call, a path or an address. */
const REFERENCE =
  /^(?:\$(?:[A-Z_][A-Z\d_]*|[a-z_][a-zA-Z_]*|\d)(?!\w)|\$env:|\*\*|.*(?:[$#]\{|\{\{|\$\(|%[(s])|[<{[(].*[>}\])]\W*$|[<{[(]+$|%\w+%|(?:~|\.\.?)?\/[a-z._][\w./@-]*$|[a-z_.-]+(?:\/[\w.-]+)+$|[a-z]+:\/\/|[A-Z]+(?:_[A-Z\d]+)+\W*$|[\w.:]+[([]|[a-zA-Z_]+(?:\??\.[a-zA-Z_]+\d{0,2})+\W*$|[\^~><=]*v?\d+\.\d)/;
const PLACEHOLDER =
  /^(?:(.)\1*|(?:my|the|some|a|new|old)?[-_]?(?:pass(?:w(?:or)?d)?|pwd?|secret|token|(?:api)?[-_]?key)|change[-_]?me|true|false|yes|no|on|off|null|nil|none|undefined|required|optional|string|redacted|hidden|empty|unset)\W*$|example|placeholder|^your|\*{3}|x{5}|[-_]x{4}$|\.{3}|…/i;
const SAMPLE = /(?<![a-z])(?:test|fake|dummy|mock|sample|invalid|wrong|foo|bar)/i;

function isLiteral(value: string): boolean {
  return !value.includes(MARK) && !REFERENCE.test(value) && !PLACEHOLDER.test(value);
}

/** No plain word or number: it has letters, and digits or symbols among them. */
function isMadeUp(value: string): boolean {
  return /[a-z]/i.test(value) && /\d|\w[!@#$%^&*+]/.test(value) && !/\s|^[\d.,]+[a-z]{1,7}\W*$/.test(value);
}

/** Long, and changing between letters and digits, or between the cases, more often than words do. */
function isRandom(value: string): boolean {
  const changes = value.match(/[a-z]\d|\d[a-z]|[a-z][A-Z]|[A-Z]\d/g)?.length ?? 0;
  return value.length >= 16 && /^[\w+/=.~-]+$/.test(value) && /\d/.test(value) && changes * 6 >= value.length;
}

/** For a value that is certainly in a password's place. */
function isPassword(value: string, medium: Medium): boolean {
  return isLiteral(value) && (medium === 'text' || (value.length >= 6 && !SAMPLE.test(value)));
}

function isAssignedSecret(value: string, match: RegExpExecArray, medium: Medium): boolean {
  const { keyword = '', separator = '', value: written = '' } = match.groups ?? {};
  const before = match.input.slice(Math.max(0, match.index - 60), match.index);
  const name = (/(?:[\w.-]*|\b(?:api|access|secret|private) )$/i.exec(before)?.[0] ?? '') + keyword;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[ .-]/g, '_').toLowerCase();
  const isQuoted = written !== value;
  const isVariable = /^[A-Z\d_]+$/.test(name) && separator.trim() !== ':' && separator !== ' is ';
  // The shell's own folder, and a test runner's verdict.
  if (/(?:^|[.-])pwd$/i.test(name) && (/[/\\]/.test(value) || value.length < 6 || !isMadeUp(value))) return false;
  if (name === 'PASS' && !isVariable) return false;
  if (!isLiteral(value) || HARMLESS_NAME.test(words)) return false;
  if (medium === 'code' && !isQuoted && !(isVariable && separator === '=')) return false;
  const isPasswordName = PASSWORD_NAME.test(words);
  if (!isPasswordName && !KEY_NAME.test(words))
    return VAGUE_NAME.test(words) && (isVariable || !/^key$/i.test(keyword)) && isRandom(value);
  if (medium !== 'text') {
    if (SAMPLE.test(value)) return false;
    // A label has capitals, and a sentence goes on after its word.
    const after = match.input.slice(match.index + match[0].length + written.length).slice(0, 1);
    const isWord =
      LOGIN_NAME.test(words) && /[:=]/.test(separator) && /^[a-z]+$/.test(value) && /^[\r\n]?$/.test(after);
    const isSetting = isPasswordName && medium === 'file' && (isVariable || isWord || /^[A-Z\d_]+$/.test(name));
    return isSetting ? /^\S{6,}$/.test(value) : value.length >= (isPasswordName ? 7 : 12) && isMadeUp(value);
  }
  // "pass" is also a round of some work, and "token" a piece of text.
  const isPlain = isVariable || !/^(?:pass|pw|token)$/i.test(keyword);
  const isSet = isQuoted || separator === '=' || isVariable;
  if (/^\d+$/.test(value)) return isPlain && isPasswordName && value.length >= 4;
  if (isPlain && isSet) return value.length >= 4 && (isPasswordName || !/^[\d.,]+[a-z]*$/.test(value));
  return value.length >= 6 && (isMadeUp(value) || (isPlain && isPasswordName && /[a-z][A-Z]/.test(value)));
}

export function passwords(text: string, medium: Medium): Secret[] {
  const isCredential = (value: string): boolean => isLiteral(value) && /[\d=]|[a-z][A-Z].*[a-z][A-Z]/.test(value);
  const isInUrl = (value: string, { groups }: RegExpExecArray): boolean =>
    isPassword(value, medium) && (medium === 'text' || value !== groups?.user);
  return [
    ...valuesOf(text, 'password in a URL', URL_PASSWORD, isInUrl),
    ...valuesOf(text, 'password in a URL', DATABASE_URL_PASSWORD, isInUrl),
    ...valuesOf(text, 'key in a URL', URL_KEY, (value) => isCredential(value) && isPassword(value, medium)),
    ...valuesOf(text, 'password in a command', PIPED_PASSWORD, (value) => isPassword(value, medium)),
    ...valuesOf(text, 'authorization header', HEADER, (value) => isCredential(value) && isPassword(value, medium)),
    ...valuesOf(text, 'cookie', COOKIE, isCredential),
    ...valuesOf(
      text,
      'password in a command',
      PASSWORD_ARGUMENT,
      (value) => value[0] !== '-' && isPassword(value, medium),
    ),
    ...valuesOf(text, 'assigned secret', ASSIGNMENT, (value, match) => isAssignedSecret(value, match, medium)),
  ];
}
