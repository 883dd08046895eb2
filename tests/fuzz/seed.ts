// Every property in the suite starts from one seed, so a run fails only for a change. Long runs draw their own.
import * as fc from 'fast-check';
import { IS_LONG } from '../stress/scale.ts';

if (!IS_LONG) fc.configureGlobal({ seed: 20_260_101 });
