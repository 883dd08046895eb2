import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { indexFolder } from '../../packs/graph/index/database.ts';
import { languageOf, languages } from '../../packs/graph/syntax/languages/registry.ts';
import { repoWith } from './repo.ts';

const SCRIPT = `function handle() {}
+items.map(handle);
+const table = { handle };
+const routes = { get: handle, list: [1] };
+function pick(chosen = handle) {}
+function give() { return handle; }
+const text = \`\${handle.name}\`;
+const bound = handle.bind(null);
function shadow(handle) { return use(handle); }
function local() {
  { const handle = 1;
    use(handle); }
+  use(handle);
}
const other = { handle: 1 }; // handle
use('handle');
export { handle };`;

/** Each line that starts with + uses `handle` without calling it. The others only have the word. */
const SAMPLES = {
  'a.js': SCRIPT,
  'a.ts': `${SCRIPT}\ntype F = (handle: number) => void;\n+let same: typeof handle;`,
  'a.tsx': 'function handle() {}\n+const a = <button onClick={handle} />;\nconst b = <handle handle="x"></handle>;',
  'a.py': `def handle(): pass
+sorted(items, key=handle)
+TABLE = {"a": handle}
+def pick(handle=handle): pass
def shadow(handle): return use(handle)
def local():
    handle = 1
    use(handle)
use(handle=1)`,
  'a.go': `package a
func handle() {}
+var table = map[string]func(){"a": handle}
func run() {
+	http.HandleFunc("/", handle)
+	handle := wrap(handle)
	use(handle)
}
func shadow(handle int) { use(handle) }`,
  'a.rs': `fn handle() {}
+fn run() { items.map(handle); }
+fn scoped() { let f = self::handle; }
+fn in_macro() { routes![handle]; }
+#[serde(default = "handle")]
struct S { a: u8 }
fn shadow(handle: u8) { take(handle); }`,
  'A.java': `class A {
  void handle() {}
+  void run() { items.forEach(this::handle); }
  int size(B b) { return b.handle; }
}`,
  'a.c': `void handle(void) {}
+struct ops o = { .run = handle };
+void run(void) { signal(2, &handle); }
void shadow(int handle) { use(handle); }`,
  'a.cpp': `struct A { void handle() {} };
+void run() { std::thread t(&A::handle, a); }
+auto f = std::bind(&A::handle, a);
void shadow(int handle) { use(handle); }`,
  'A.cs': `class A {
  void handle() {}
+  void Run() { button.Click += handle; }
+  void Map() { items.Select(this.handle); }
  void Shadow(int handle) { Use(handle); }
  void Named() { Use(handle: 1); }
}`,
  'a.rb': `class A
  def handle; end
+  before_action :handle
+  def run; items.each(&:handle); end
+  def get; use(method(:handle)); end
+  def bare; use(handle); end
  def shadow(handle); use(handle); end
end`,
  'a.php': `<?php
function handle() {}
+array_map('handle', $items);
+usort($items, [$this, "handle"]);
+$f = handle(...);
+register('App\\Jobs::handle');
$handle = 'a handle';`,
};

test('each language has a sample', () => {
  expect(new Set(Object.keys(SAMPLES).map(languageOf))).toEqual(new Set(languages));
});

test.each(Object.entries(SAMPLES))('in %s a function that is used as a value has callers', async (path, sample) => {
  const { graph } = repoWith({ [path]: `${sample.replaceAll(/^\+/gm, '')}\n` });
  const { callers } = (await graph.callers({ name: 'handle' })).data;
  const marked = sample.split('\n').flatMap((line, at) => (line.startsWith('+') ? at + 1 : []));
  expect(callers.map(({ line }) => line).sort((a, b) => a - b)).toEqual(marked);
});

test('a value is followed through imports, a default export and a class body', async () => {
  const { graph } = repoWith({
    'lib.ts': 'export function handle() {}\nexport default function page() {}',
    'other.ts': 'export function handle() {}\nuse(handle);',
    'a.ts': "import view, { handle as h } from './lib';\nuse(h);\nuse(view);",
    'b.ts': "import * as lib from './lib';\nimport view from './other';\nuse(lib.handle, view);",
    'c.py': 'class A:\n    def get_x(self): pass\n    x = property(get_x)\n    def run(self): use(self.get_x)\n',
  });
  const sites = async (name, path) =>
    (await graph.callers({ name, path })).data.callers.map(
      (each) => `${each.path}:${each.line} ${each.kind} ${each.uncertain}`,
    );
  expect(await sites('handle', 'lib.ts')).toEqual(['a.ts:2 value false', 'b.ts:3 value false']);
  expect(await sites('page')).toEqual(['a.ts:3 value false']);
  expect(await sites('get_x')).toEqual(['c.py:3 value false', 'c.py:4 value false']);
});

test('where syntax finds no use, the answer names the places that have the name', async () => {
  const { graph } = repoWith({
    'a.ts': 'export function handle() {}',
    'b.vue': '\n<a @click="handle">',
    'c.ts': 'handler();',
  });
  expect((await graph.callers({ name: 'handle' })).text).toMatch(
    /not seen\. The name does appear in b\.vue:2\. Looked in 2 files\. Left out: 1 path in no language that is parsed\./,
  );
});

test("the first version's index, which knew no values and fewer secrets, is deleted", async () => {
  const { graph, home, root } = repoWith({ 'a.ts': 'function handle() {}\nuse(handle);' });
  home.ensure('packs', 'graph', indexFolder(home, root).split(/[/\\]/).at(-1));
  const old = join(indexFolder(home, root), 'index-1.db');
  writeFileSync(old, '');
  expect((await graph.callers({ name: 'handle' })).data.total).toBe(1);
  expect(existsSync(old)).toBe(false);
});
