import { expect, test } from 'vitest';
import { languages } from '../../packs/graph/syntax/languages/registry.ts';
import { parseComplexity } from '../../packs/graph/syntax/parsers.ts';
import { vendored } from '../graph/repo.ts';

const SCRIPT = `// if (a) while (b)
class A { m(x) { if (x && y || z) {} else if (x) {} else {} return [1].map((n) => n ? 1 : 2); } }
function f(x) { for (;;) {} for (a of b) {} while (x) {} do {} while (x);
  switch (x) { case 1: case 2: default: } try {} catch {} x ??= 'if (a)'; return x ?? 1; }
const g = () => 1;
if (top) {}
`;
const OF_SCRIPT = { 'A.m': 5, 'A.m.<anonymous>': 2, f: 10, g: 1 };

/** Each sample with the complexity of its functions, and then the decisions outside them. */
const SAMPLES = {
  TypeScript: ['a.ts', `${SCRIPT}interface I { m(): void }\ntype T<X> = X extends 1 ? 2 : 3;\n`, OF_SCRIPT, 1],
  TSX: ['a.tsx', `${SCRIPT}const V = () => <p>{a && b}</p>;\n`, { ...OF_SCRIPT, V: 2 }, 1],
  JavaScript: ['a.js', SCRIPT, OF_SCRIPT, 1],
  Python: [
    'a.py',
    `class A:
    def m(self, x):
        if x and y or z: pass
        elif x: pass
        else: pass
        return lambda n: 1 if n else 2
def f(x):
    for a in b: pass
    while x: pass
    try: pass
    except E: pass
    match x:
        case 1: pass
        case [a, b]: pass
        case _: pass
    return [a for a in b if a]
`,
    { 'A.m': 5, 'A.m.<anonymous>': 2, f: 8 },
  ],
  Go: [
    'a.go',
    `package a
func (a *A) M(x int) { if x > 0 && y || z {} else if x < 0 {} else {}
  go func() { for {} }()
}
func f(x any) { switch x { case 1, 2: ; case 3: ; default: }
  switch x.(type) { case int: }
  select { case <-c: ; default: }
}
`,
    { 'A.M': 5, 'A.M.<anonymous>': 2, f: 5 },
  ],
  Rust: [
    'a.rs',
    `impl A { fn m(&self, x: &&u8) { if a && b || c {} else if d {} else {}
  let g = || if a { 1 } else { 2 };
} }
trait T { fn t(); }
fn f() { for a in b {} while a {} loop {} let Some(a) = b else { return };
  match a { 1 => {}, n if n > 2 => {}, _ => {} } }
`,
    { 'A.m': 5, 'A.m.<anonymous>': 2, f: 8 },
  ],
  Java: [
    'A.java',
    `abstract class A { abstract void none();
  A() { if (a && b || c) {} else if (d) {} else {} }
  void f() { for (;;) {} for (int a : b) {} while (a) {} do {} while (a);
    run(() -> a ? 1 : 2);
    switch (a) { case 1: case 2: default: } try {} catch (E e) {} }
}
`,
    { 'A.A': 5, 'A.f': 8, 'A.f.<anonymous>': 2 },
  ],
  C: [
    'a.c',
    `int none(void);
char *m(int x) { if (a && b || c) {} else if (d) {} else {} }
void f(void) { for (;;) {} while (a) {} do {} while (a); switch (a) { case 1: case 2: default: ; } a = b ? 1 : 2; }
`,
    { m: 5, f: 7 },
  ],
  'C++': [
    'a.cpp',
    `class A { A() = default; };
void A::m(T &&x) { if (a && b or c) {} else if (d) {} else {} }
void f() { for (auto a : b) {} try {} catch (...) {}
  auto g = [](int n) { return n ? 1 : 2; };
}
`,
    { 'A.m': 5, f: 3, 'f.<anonymous>': 2 },
  ],
  'C#': [
    'A.cs',
    `abstract class A { abstract void None();
  int Auto { get; set; }
  int P { get { return a ?? 1; } }
  void M() { if (a && b || c) {} else if (d) {} else {} }
  int F() { for (;;) {} foreach (var a in b) {} while (a) {} do {} while (a);
    Run(n => n ? 1 : 2);
    switch (a) { case 1: case 2: break; default: break; } try {} catch {}
    return a switch { 1 => 2, int n when n > 2 => 3, _ => 4 }; }
}
`,
    { 'A.P.get': 2, 'A.M': 5, 'A.F': 11, 'A.F.<anonymous>': 2 },
  ],
  Ruby: [
    'a.rb',
    `class A
  def m(x)
    if a && b or c then 1 elsif d then 2 else 3 end
  end
  def self.f(x)
    g = ->(n) { n ? 1 : 2 }
    x.each { |n| next unless n }
    while a do end
    case x
    when 1 then 1
    when 2 then 2
    else 3
    end
  rescue E
    x ||= 1
  end
end
`,
    { 'A.m': 5, 'A.f': 7, 'A.f.<anonymous>': 2 },
  ],
  PHP: [
    'a.php',
    `<?php
abstract class A { abstract function none();
  function m($x) { if ($a && $b or $c) {} elseif ($d) {} else {} } }
function f($x) { for (;;) {} foreach ($a as $b) {} while ($a) {} do {} while ($a);
  $g = fn($n) => $n ? 1 : 2;
  switch ($a) { case 1: case 2: default: } try {} catch (E $e) {}
  return match ($a) { 1 => $b ?? 2, default => 3 }; }
`,
    { 'A.m': 5, f: 10, 'f.<anonymous>': 2 },
  ],
};

const byName = ({ functions }) => Object.fromEntries(functions.map(({ name, complexity }) => [name, complexity]));

test.each(languages.map(({ name }) => name))(
  '%s has the complexity of each function, and of the file',
  async (name) => {
    const [path, text, expected, outside = 0] = SAMPLES[name];
    const result = await parseComplexity(path, text, vendored);
    expect(result.partial).toBeUndefined();
    expect(byName(result)).toEqual(expected);
    expect(result.total).toBe(Object.values(expected).reduce((sum, each) => sum + each, outside));
  },
);

test('functions of one name are told apart, and one on the line of another keeps its own', async () => {
  const text = 'function a() {} function b() { if (x) {} }\nrun(() => 1, () => x || 1);\n';
  expect(byName(await parseComplexity('a.js', text, vendored))).toEqual({
    a: 1,
    b: 2,
    '<anonymous>': 1,
    '<anonymous>~2': 2,
  });
});

test('a syntax error is said, and costs neither the functions after it nor a double count', async () => {
  const result = await parseComplexity(
    'a.js',
    'function broken( {{ [\n\nfunction sound(x) {\n  if (x) return 1;\n}\n',
    vendored,
  );
  expect(result.partial).toBe('syntax errors');
  expect(byName(result).sound).toBe(2);
});

test('a file too large to parse has no complexity, and not a complexity of 0', async () => {
  expect(await parseComplexity('a.js', 'a;\n'.repeat(700_000), vendored)).toEqual({
    functions: [],
    partial: 'too large to parse',
  });
});
