import { join } from 'node:path';
import type { ReadRules } from '../read-rules.ts';
import { ignoreFileRule } from '../shared/ignore-file.ts';

const ignoreFile = (project: string): string => join(project, '.geminiignore');

export const readRules: ReadRules = {
  files: (project) => [ignoreFile(project)],
  load: (project) => ignoreFileRule(project, ignoreFile(project)),
};
