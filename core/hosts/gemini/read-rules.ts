import { join } from 'node:path';
import { ignoreFileRule } from '../common/ignore-file.ts';
import type { ReadRules } from '../read-rules.ts';

const ignoreFile = (project: string): string => join(project, '.geminiignore');

export const readRules: ReadRules = {
  files: (project) => [ignoreFile(project)],
  load: (project) => ignoreFileRule(project, ignoreFile(project)),
};
