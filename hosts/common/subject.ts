/** What a call is about: the first of `keys` that its input has text for. */
export function subjectOf(input: Readonly<Record<string, unknown>>, keys: readonly string[]): string {
  return (
    keys.map((key) => input[key]).find((value): value is string => typeof value === 'string' && value !== '') ?? ''
  );
}
