import { connect } from '../../core/store/database.ts';
import { Home } from '../../core/system/home.ts';
import { readStamp } from '../../core/system/stamp.ts';
import { runningTarget } from '../../core/system/targets.ts';

/** What an installer asks of a new binary before it activates it. Older installers rely on this output. */
export function runSelfCheck(): void {
  const db = connect(Home.locate(), ':memory:');
  db.exec("CREATE VIRTUAL TABLE words USING fts5(text); INSERT INTO words VALUES ('self check')");
  const fts5 = db.prepare("SELECT 1 FROM words WHERE words MATCH 'check'").get() !== undefined;
  const sqlite = db.prepare('SELECT sqlite_version()').pluck().get();
  db.close();
  const { version, build } = readStamp();
  console.log(JSON.stringify({ schemaVersion: 1, version, build, target: runningTarget(), sqlite, fts5 }));
}
