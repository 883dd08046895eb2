import * as v from 'valibot';
import type { Setting } from '../../core/config/setting.ts';

export const checkpointDays: Setting<number> = {
  key: 'memory.checkpoint_days',
  description: "Days that a session's checkpoint is kept. With 0, none is written",
  schema: v.pipe(v.number(), v.minValue(0)),
  default: 14,
  off: 0,
  project: false,
};

export const taskDays: Setting<number> = {
  key: 'memory.task_days',
  description: 'Days for which a search finds a past task. With 0, none is recorded',
  schema: v.pipe(v.number(), v.minValue(0)),
  default: 90,
  off: 0,
  project: false,
};

export const recallTitles: Setting<number> = {
  key: 'memory.recall_titles',
  description: 'How many of the latest notes a new session is told of by title, beside the pinned ones',
  schema: v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(100)),
  default: 8,
  off: 0,
  project: true,
};

export const settings: readonly Setting[] = [checkpointDays, taskDays, recallTitles];
