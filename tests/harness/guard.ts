// Loaded before every test file. The product edits agents' settings, so it must never see a real home directory.
import { homedir } from 'node:os';

const scratch = process.env.TEST_SCRATCH;
if (!scratch || !homedir().startsWith(scratch)) {
  throw new Error('Tests run only in the scratch environment that "npm test" makes. Use: npm test -- FILE');
}
