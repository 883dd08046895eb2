import { redact } from '../../../core/text/secrets/redact.ts';

/** Says who put it there, so that no reader takes it for the file's own text and writes it back. */
export const HIDDEN = '[secret hidden by toolkit]';

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kts?|scala|swift|dart|[ch](?:c|h|pp|xx)?|cs|rb|php|lua|exs?)$/i;

/** A file with a password in it is mostly code like any other, so only the password goes. Lines keep their numbers. */
export function withoutSecrets(path: string, text: string): string {
  return redact(text, [], { medium: CODE.test(path) ? 'code' : 'file', mark: HIDDEN });
}
