// One function for each `repo` command. Nothing beneath them needs oclif, SQLite, an installed pack or a data dir.
export { type AnalyzeOptions, repoAnalyze } from './analysis/analyze.ts';
export { type ContextOptions, repoContext } from './bundle/context.ts';
export { type Handoff, type HandoffOptions, repoHandoff } from './bundle/handoff.ts';
export { type CockpitOptions, repoCockpit } from './cockpit/cockpit.ts';
export { type BaselineOptions, repoBaseline } from './gate/baseline.ts';
export { type GateOptions, repoGate } from './gate/gate.ts';
export type { PolicyInput as Policy } from './gate/policy.ts';
export { type ExportOptions, repoExport } from './inventory/export.ts';
export type { RepoOptions } from './options.ts';
export type { Analysis } from './receipts/analysis.ts';
export type { Context, HandoffManifest, Intelligence } from './receipts/bundle.ts';
export type { Cockpit } from './receipts/cockpit.ts';
export type { Baseline, Finding, Gate } from './receipts/gate.ts';
export type { Inventory, InventoryFile } from './receipts/inventory.ts';
