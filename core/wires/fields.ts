import * as v from 'valibot';
import { lenient } from '../text/validate.ts';

export const count = lenient(v.pipe(v.number(), v.integer(), v.minValue(0)));
export const label = lenient(v.pipe(v.string(), v.maxLength(300)));
