import { once } from 'node:events';
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { execa } from 'execa';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { Batches } from '../../cli/filter/batches.ts';
import { sides } from '../../cli/tui/data/calls.ts';
import { logs } from '../../cli/tui/data/logs.ts';
import { Config } from '../../core/config/config.ts';
import { injectBudget } from '../../core/config/settings.ts';
import { expandTool } from '../../core/session/expand-tool.ts';
import { retentionOf } from '../../core/store/retention.ts';
import { SEARCH_LIMITS } from '../../core/store/search.ts';
import { openStore } from '../../core/store/store.ts';
import { traceRulesOf } from '../../core/store/trace-rules.ts';
import { digestOf } from '../../core/system/files/digest.ts';
import { linesOf } from '../../core/transcripts/lines.ts';
import { anthropicMessages } from '../../core/wires/anthropic/wire.ts';
import { readTaskFile } from '../../engines/abtest/plan/task-file.ts';
import { readSmallFile } from '../../engines/install/source/read.ts';
import { Sources } from '../../engines/usage/sources/find.ts';
import { promptText } from '../../hosts/prompt.ts';
import { Receipts } from '../../packs/graph/answers/receipts.ts';
import { globMatcher } from '../../packs/graph/answers/scope.ts';
import { loadText, shownLine } from '../../packs/graph/files/text.ts';
import { walk } from '../../packs/graph/files/walk.ts';
import { couplingOf } from '../../packs/graph/repo/analysis/coupling.ts';
import { Repository } from '../../packs/graph/repo/git/repository.ts';
import { MAX_TEXT_BYTES } from '../../packs/graph/repo/options.ts';
import { ContextRequest, SearchRequest, SymbolRequest, TreeRequest } from '../../packs/graph/requests.ts';
import { readTask } from '../../packs/graph/retrieve/task.ts';
import { readRules } from '../../packs/hooks/filter/rules/read.ts';
import { compacted } from '../../packs/hooks/filter/shapes/json/filter.ts';
import { decideCheckpoint } from '../../packs/memory/checkpoint/decide.ts';
import { entriesAt } from '../../packs/memory/exchange/read.ts';
import { save } from '../../packs/memory/notes/changes.ts';
import { recallNotes } from '../../packs/memory/recall.ts';
import { tap } from '../../packs/proxy/forward/tap.ts';
import { repoWith } from '../graph/repo.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { agent, times } from '../hooks/filter/agent.ts';
import { contextIn } from '../measure/scope.ts';
import { claude, jsonl, scratchFolder } from '../measure/transcripts.ts';
import { found, memory } from '../memory/helpers.ts';
import { stage } from '../proxy/agent.ts';
import { IS_LONG, range } from '../stress/scale.ts';
import { LIMITS } from './table.ts';

const x = (length) => 'x'.repeat(length);
const padded = (text, length, filler = ' ') => text + filler.repeat(length - Buffer.byteLength(text));
const passes = (schema, input) => v.safeParse(schema, input).success;

/** `false` only for the refusal that names the cause. Any other error fails the test. */
async function unless(refusal, work) {
  try {
    await work();
    return true;
  } catch (error) {
    expect(error.message).toMatch(refusal);
    return false;
  }
}

/** A file whose end takes no room on disk. */
function fileOf(size, start = '', path = scratchFolder().write('file.jsonl', '')) {
  writeFileSync(path, start);
  truncateSync(path, size);
  return path;
}

const saves = (draft) =>
  unless(/larger than|longer than|more than/, () => save(memory().notes, { text: 'a', ...draft }));
const RULE = '[[rule]]\nname = "mine"\nmatch = "make"\ndrop = "^noise"\n';

function isInForce(text, refusal) {
  const { rules, problems } = readRules([scratchFolder().write('a.toml', text)]);
  expect(problems).toEqual(rules.length > 0 ? [] : [expect.stringMatching(refusal)]);
  return rules.length > 0;
}

function recalled(texts) {
  const { notes, context } = memory();
  notes.writing(() => texts.forEach((text) => void save(notes, { text }, { pin: true })));
  return recallNotes(context, 'startup').items;
}

function shownInDashboard(text) {
  const context = contextIn(scratchFolder());
  using store = openStore(context.home, new Config());
  const origin = { host: 'claude', session: 's', project: context.project };
  const event = { type: 'tool-result', origin, call: { subject: '' }, result: { text } };
  store.trace.add({ ...origin, type: event.type, callId: '', steps: [], reservations: [] }, { event });
  return (
    sides(context, store.trace.recent()[0])
      .original.lines.map((line) => line.text)
      .join('\n') === text
  );
}

/** Each says whether something of this size is within the limit, by what the product does with it. */
const QUICK = {
  'A tool result': async (size) => (await agent().send('cat a.txt', x(size))).reason !== 'over the size limit',
  'Output that is left uncut': async (size) => {
    // Its last line end counts, whether or not it has one.
    const text = padded(
      times(100, (n) => digestOf(String(n)).sha256.slice(0, 50)),
      size - 1,
      'y',
    );
    return (await agent().send('./tool', text)).reason === 'no filter applies';
  },
  'A result that your rules read': async (size) => {
    const { reason } = await agent({ files: { '.toolkit/rules/a.toml': RULE } }).send(
      'make',
      padded(`noise ${x(500)}\n`, size, 'y'),
    );
    return reason.includes('mine');
  },
  'A command': async (size) => (await agent().send(padded('npm test', size), noisyTestRun())).replaced,
  'Nesting of JSON in a result': (size) => !compacted(`${'['.repeat(size)} "" ${']'.repeat(size)}`).includes(' '),
  'A rule file': (size) => isInForce(padded(RULE, size, '#'), /over 1 MiB/),
  'A pattern in a rule': (size) => isInForce(RULE.replace('make', x(size)), /at match.*2000/),
  'Context added at one event': (size) => passes(injectBudget.schema, size),
  // What the two stores do at their limits is in the simulated month.
  'The archive, compressed': (size) => size <= retentionOf(new Config()).maxBytes,
  'The trace': (size) => size <= traceRulesOf(new Config()).maxBytes,
  'One answer of `expand`': async (size) => {
    const { store, context } = agent();
    const id = store.archive.put(Buffer.from(x(size)), { project: context.project, pack: 'hooks', subject: '' });
    return !(await expandTool.call({ id }, context)).includes('Call again with offset');
  },
  // What a search does at its limits is in core/search.test.ts.
  'One search of `expand`': (size) => size <= SEARCH_LIMITS.bytes,
  'Output that `run` holds back': async (size) => {
    const [source, sink] = [new PassThrough(), new PassThrough().resume()];
    const batches = new Batches(sink, { apply: async (bytes) => ({ bytes }) }, 600_000);
    batches.take(source);
    // It goes out on reaching the limit, so one byte less is held.
    await Promise.all([once(source, 'data'), source.write(x(size - 1))]);
    const isHeld = !source.isPaused();
    await batches.flush();
    return isHeld;
  },

  "A request's headers": async (size) => {
    const { port } = new URL((await stage()).rig.url());
    // Node counts the path, the names and the values, and refuses on reaching its limit.
    const filler = x(size - 1 - `/aHost127.0.0.1:${port}Connectioncloseb`.length);
    const socket = connect(Number(port), '127.0.0.1').on('error', () => {});
    socket.write(`GET /a HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nConnection: close\r\nb: ${filler}\r\n\r\n`);
    const [answer] = await once(socket, 'data');
    socket.destroy();
    return !String(answer).startsWith('HTTP/1.1 431');
  },
  'A response, or one event of a stream': async (size) => {
    const body = Buffer.from(padded('{"type":"message","id":"m","usage":{"input_tokens":7}}', size));
    return (await tap(Object.assign(Readable.from([body]), { headers: {} }), anthropicMessages)).usage !== undefined;
  },

  'A note': (size) => saves({ text: x(size) }),
  "A note's title": (size) => saves({ title: x(size) }),
  "A note's kind": (size) => saves({ kind: x(size) }),
  "A note's source": (size) => saves({ source: x(size) }),
  'A tag': (size) => saves({ tags: [x(size)] }),
  'Tags on a note': (size) => saves({ tags: range(size).map(String) }),
  'A pinned note that is recalled whole': (size) => recalled([x(size)])[0].text.includes(x(size)),
  'Pinned notes that are recalled': (size) => recalled(range(size).map((n) => `Note ${n}`)).length === size,
  'Words of a query': (size) => {
    const { notes } = memory();
    save(notes, { text: 'zeppelin' });
    return found(notes, `${'the '.repeat(size - 1)}zeppelin`).length === 1;
  },

  'A file that is indexed': (size) => loadText(fileOf(size)).skip !== 'too large',
  'A file that is read by name': (size) => {
    const { graph, root } = repoWith({});
    fileOf(size, '', join(root, 'a.txt'));
    return graph.read({ path: 'a.txt' }).catch(({ message }) => message === 'a.txt is not text.');
  },
  'Source that is parsed': async (size) => {
    const { graph } = repoWith({ 'a.py': padded('def zeppelin():\n  pass\n', size, '\n') });
    return (await graph.symbol({ name: 'zeppelin' })).text.includes('def zeppelin');
  },
  'Text in one answer of `read`': async (size) => {
    const text = `${padded(`${x(99)}\n`.repeat(size / 100 - 2), size - 1, 'y')}\n`;
    return (await repoWith({ 'a.txt': text }).graph.read({ path: 'a.txt', lines: '1-999' })).text.includes('yyy');
  },
  'A line in an answer': (size) => shownLine(x(size), 1) === x(size),
  'A task': (size) => passes(ContextRequest, { task: x(size) }),
  'The part of a task that is ranked': (size) => [...readTask('cat'.padStart(size)).terms.keys()].includes('cat'),
  'A budget': (size) => passes(ContextRequest, { task: 'a', budget: size }),
  'A search query': (size) => passes(SearchRequest, { query: x(size) }),
  'Matches on a page': (size) => passes(SearchRequest, { query: 'a', limit: size }),
  "A symbol's name": (size) => passes(SymbolRequest, { name: x(size) }),
  'Depth of `tree`': (size) => passes(TreeRequest, { depth: size }),
  "Patterns that a glob's braces stand for": (size) =>
    unless(/more than 200/, () => globMatcher('/', [`{${range(size)}}`])),
  'Hashes in a receipt': (size) => {
    const receipts = new Receipts(scratchFolder().root);
    return receipts.expand([receipts.issue(range(size).map(String))]).size === size;
  },
  'A file that `repo` reads': (size) => loadText(fileOf(size), MAX_TEXT_BYTES).skip !== 'too large',
  'Files in a commit that counts for coupling': (size) =>
    couplingOf({ commits: range(3).map(() => range(size).map(String)) }, () => true).length > 0,

  'A line of a transcript': (size) => [...linesOf(fileOf(size))][0].bytes !== undefined,
  "Unknown lines before a transcript's first row": async (size) => {
    const path = scratchFolder().write('a.jsonl', [...range(size).map(() => x(100)), claude.reply('m')]);
    const sources = await Sources.find({}, [path]);
    return sources.formatOf(sources.files[0]) === 'claude';
  },
  'An instruction file that `doctor` reads': (size) => promptText(fileOf(size)) !== undefined,
  'Lines of a result in `tui`': (size) => shownInDashboard(times(size, String)),
  'A line in `tui`': (size) => shownInDashboard(x(size)),
  'Entries of the log in `tui`': (size) => {
    const folder = scratchFolder();
    folder.write('.toolkit/packs/proxy/daemon.log', `${times(size, String)}\n`);
    return logs(contextIn(folder)).length === size;
  },
  'Runs of one `bench`': (size) => {
    const arms = '[[arms]]\nname = "a"\n[[arms]]\nname = "b"\n';
    const task = '[[tasks]]\nname = "t"\nrepo = "."\nprompt = "p"\ncheck = "true"\n';
    const text = `host = "claude"\nmodel = "m"\nrepeats = ${Math.ceil(size / 2)}\n${arms}${task}`;
    return unless(/the most is/, () => readTaskFile(scratchFolder().write('tasks.toml', text), ''));
  },
  "A release's index or signature": (size) => {
    const { root, write } = scratchFolder();
    fileOf(size, '', write('index.json', ''));
    return unless(/is over 8 MB/, () => readSmallFile({}, root, 'index.json'));
  },
};

/** These take seconds or hundreds of megabytes, so only the long form tries them. */
const HEAVY = {
  'Lines that the shapes read': async (size) => {
    const { reason } = await agent().send(
      'npm test',
      times(size, (n) => ` ✓ case ${n}`),
    );
    return reason.includes('test');
  },
  'A message to the MCP server': async (size) => {
    const box = Sandbox.create();
    const message = `${padded('{"jsonrpc":"2.0","id":1,"method":"ping"}', size - 1)}\n`;
    const { stdout, exitCode } = await box.toolkit(['mcp'], { input: message });
    expect(exitCode).toBe(0);
    return stdout.includes('"id":1');
  },
  'A request to a model': async (size) => {
    const { rig } = await stage();
    const { status } = await fetch(`${rig.url()}/v1/messages`, { method: 'POST', body: padded('{}', size) });
    return status !== 413;
  },
  'A file to import': (size) => {
    const path = scratchFolder().write('notes.json', padded('[]', size));
    return unless(/larger than 400 MiB/, () => entriesAt(path));
  },
  'A transcript that a checkpoint reads': async (size) => {
    const { box, context } = memory();
    const transcript = box.write('a.jsonl', padded(jsonl([claude.user('Port the parser')]), size));
    const origin = { host: 'claude', session: 's1', project: box.project, transcript };
    return (await decideCheckpoint({ type: 'pre-compact', origin }, context)).reason.startsWith('wrote');
  },
  'Files under a root': (size) => {
    const { root } = scratchFolder();
    for (const n of range(size)) {
      if (n < 500) mkdirSync(join(root, `d${n}`));
      writeFileSync(join(root, `d${n % 500}`, `${n}.txt`), '');
    }
    return unless(/more than 500,000 files/, () => walk(root));
  },
  'What one git command prints for `repo`': async (size) => {
    const { root } = scratchFolder();
    await execa('git', ['init', '-q', root]);
    const { stdout: blob } = await execa('git', ['-C', root, 'hash-object', '-w', fileOf(size)]);
    return unless(/more than 500 MB/, async () => (await Repository.open(root)).bytes(['cat-file', 'blob', blob]));
  },
};

describe('at its edge and one past it', () => {
  test.each(Object.entries(IS_LONG ? { ...QUICK, ...HEAVY } : QUICK))('%s', async (name, isWithin) => {
    const limit = LIMITS.get(name);
    expect([await isWithin(limit), await isWithin(limit + 1)]).toEqual([true, false]);
  });
});

test("every row of the manual's table is tried", () => {
  expect([...LIMITS.keys()].sort()).toEqual(Object.keys({ ...QUICK, ...HEAVY }).sort());
});
