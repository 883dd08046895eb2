import { stringify } from 'csv-stringify/sync';
import { CSV_COLUMNS, jsonText, markdownMark } from '../output/marks.ts';
import { codeSpan } from '../output/names.ts';
import type { Inventory, InventoryFile } from '../receipts/inventory.ts';

export function jsonLines(files: readonly InventoryFile[]): string {
  return files.map((file) => `${JSON.stringify({ schemaVersion: 1, ...file })}\n`).join('');
}

/** A spreadsheet runs a cell that starts like a formula, and in some locales splits one at a semicolon. */
function csv({ files }: Inventory): string {
  const rows = files.map((file) => CSV_COLUMNS.map((column) => file[column]));
  return stringify([CSV_COLUMNS, ...rows], { escape_formulas: true, quoted_match: /[;\t\r]|^\s/ });
}

function table(title: string, columns: readonly string[], rows: readonly object[]): string[] {
  const line = (cells: readonly unknown[]): string => `| ${cells.join(' | ')} |`;
  const cell = (row: object, column: string): unknown => {
    const value = (row as Record<string, unknown>)[column];
    return column === 'path' || column === 'module' ? codeSpan(String(value)) : value;
  };
  const body = rows.map((row) => line(columns.map((column) => cell(row, column))));
  return rows.length === 0 ? [] : ['', `## ${title}`, '', line(columns), line(columns.map(() => '---')), ...body];
}

function markdown({ totals, languages, files, excluded, encoding }: Inventory): string {
  return [
    markdownMark('export'),
    '# Inventory',
    '',
    `Tokens are counted in \`${encoding}\`.`,
    ...table('Languages', ['name', ...Object.keys(totals)], [...languages, { name: 'All', ...totals }]),
    ...table('Files', CSV_COLUMNS, files),
    ...table('Excluded', ['path', 'reason'], excluded),
    '',
  ].join('\n');
}

export const FORMATS = {
  jsonl: ({ files }: Inventory): string => jsonLines(files),
  json: jsonText,
  csv,
  markdown,
} satisfies Record<string, (inventory: Inventory) => string>;
