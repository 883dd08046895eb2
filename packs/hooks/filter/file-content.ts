/** A program that prints files, at the start of a command. After a pipe it only trims another program's output. */
const PRINTS_FILES =
  /(?:^|[;&(\n]|\|\|)[ \t]*(?:cat|bat|nl|head|tail|sed|awk|less|diff|git[ \t]+(?:-\S+[ \t]+)*(?:show|diff|blame))\b/;
const EXPANDS = /\bexpand[ \t]+[0-9a-f]{10}/;
const DIFF_HUNK = /^@@ -\d+(?:,\d+)? \+\d+/m;

/** Agents quote file content and diff lines exactly when they edit, so those are never touched. */
export function showsFileContent(command: string, output: string): boolean {
  return PRINTS_FILES.test(command) || EXPANDS.test(command) || DIFF_HUNK.test(output);
}
