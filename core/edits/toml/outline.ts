import { type AST, parseTOML } from 'toml-eslint-parser';

/** Where each table and key of a TOML text is. */

export type Path = readonly (string | number)[];

export interface TomlEntry {
  /** From the top of the file. */
  path: Path;
  node: AST.TOMLKeyValue;
  /** The table that it is written in. */
  table: Table;
}

export interface Table {
  path: Path;
  node: AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;
  entries: TomlEntry[];
}

export interface TomlOutline {
  /** In the order of the file, with the top level first. */
  tables: Table[];
  entries: TomlEntry[];
}

export function outlineOf(text: string): TomlOutline {
  const outline: TomlOutline = { tables: [], entries: [] };
  const visit = (node: Table['node'], path: Path): void => {
    const table: Table = { path, node, entries: [] };
    outline.tables.push(table);
    for (const child of node.body) {
      if (child.type === 'TOMLTable') {
        visit(child, child.resolvedKey);
        continue;
      }
      const keys = child.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value));
      const entry = { path: [...path, ...keys], node: child, table };
      table.entries.push(entry);
      outline.entries.push(entry);
      if (child.value.type === 'TOMLInlineTable') visit(child.value, entry.path);
    }
  };
  visit(parseTOML(text, { tomlVersion: '1.1' }).body[0], []);
  return outline;
}

export function isWithin(path: Path, outer: Path): boolean {
  return outer.every((key, at) => path[at] === key);
}

export function isAt(path: Path, other: Path): boolean {
  return path.length === other.length && isWithin(path, other);
}

/** All that defines the value at `path`: tables with headers of their own, and keys in the tables around it. */
export function partsOf({ tables, entries }: TomlOutline, path: Path): (Table | TomlEntry)[] {
  return [
    ...tables.filter((table) => table.node.type === 'TOMLTable' && isWithin(table.path, path)),
    ...entries.filter((entry) => isWithin(entry.path, path) && !isWithin(entry.table.path, path)),
  ].sort((a, b) => a.node.range[0] - b.node.range[0]);
}
