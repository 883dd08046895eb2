/** What could end a line, a code span or a table's cell, hide text, or pass for markup or a header. */
const UNSAFE = /[\p{C}\p{Zl}\p{Zp}`|]|===|<(?!anonymous>)/u;
const TO_ESCAPE = new RegExp(UNSAFE, 'gu');

/** A name as it is, or as a JSON string where it would not be read back as it is. */
export function nameText(name: string): string {
  if (!UNSAFE.test(name) && !/^["\s]|\s$/.test(name)) return name;
  return JSON.stringify(name).replace(TO_ESCAPE, (found) =>
    found.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

/** In a code span nothing is a link, a mention or HTML. */
export function codeSpan(name: string): string {
  return `\`${nameText(name)}\``;
}
