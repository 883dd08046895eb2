import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Language, Parser, Query } from 'web-tree-sitter';
import { vendoredFiles } from '../../build/vendored.ts';
import { languageOf, languages } from '../../packs/graph/syntax/languages/registry.ts';
import { parseStructure } from '../../packs/graph/syntax/parsers.ts';
import { fullName } from '../../packs/graph/syntax/structure.ts';
import { vendored } from './repo.ts';

const SAMPLES = {
  'a.ts': {
    source: `import { load as read } from './io';
interface Shape { area(): number }
type Id = string;
enum Side { Left }
/** Round. */
export class Circle extends Base implements Shape {
  area(): number { const local = 1; return read(this.scale<Unit>(local)); }
  grow = (by: Step) => new Circle();
}
export const LIMIT = 3;
export const make = (): Promise<Circle> => build();`,
    defines:
      'interface Shape 2-2, method Shape.area 2-2, type Id 3-3, enum Side 4-4, class Circle 5-9, method Circle.area 7-7, method Circle.grow 8-8, variable LIMIT 10-10, function make 11-11',
    calls: 'read this.scale Circle build',
    types: 'Base Shape Unit Step Promise Circle',
    imports: { module: './io', name: 'load', alias: 'read' },
  },
  'a.tsx': {
    source: `import * as ui from './ui';
export function Page(props: Props) { return <div><Title /><List>{ui.rows()}</List></div>; }`,
    defines: 'function Page 2-2',
    calls: 'Title List ui.rows',
    types: 'Props',
    imports: { module: './ui', alias: 'ui' },
  },
  'a.js': {
    source: `const { join } = require('path');
class View extends Base { render() { return join(this.root()); } }
res.send = function send(body) { end(body); };
it('sends a body', () => { new View(); });`,
    defines: 'class View 2-2, method View.render 2-2, function send 3-3, test sends a body 4-4',
    calls: 'require join this.root end it View',
    types: 'Base',
    imports: { module: 'path', name: 'join' },
  },
  'a.py': {
    source: `from .io import load as read
LIMIT = 3
class Circle(Shape):
    @cached
    def area(self, unit: Unit) -> Size:
        local = read()
        return self.scale(local)`,
    defines: 'variable LIMIT 2-2, class Circle 3-7, method Circle.area 4-7',
    calls: 'cached read self.scale',
    types: 'Shape Unit Size',
    imports: { module: '.io', name: 'load', alias: 'read' },
  },
  'a.go': {
    source: `package shapes
import m "example.com/maths"
type Shape interface { Area() Size }
type Circle struct { r Size }
// Area is round.
func (c *Circle) Area() Size { return m.Square(half(c.r)) }
const Limit = 3`,
    defines:
      'interface Shape 3-3, method Shape.Area 3-3, struct Circle 4-4, method Circle.Area 5-6, variable Limit 7-7',
    calls: 'm.Square half',
    types: 'Size Circle',
    imports: { module: 'example.com/maths', alias: 'm' },
  },
  'a.rs': {
    source: `use crate::io::{load as read, Unit};
#[derive(Debug)]
struct Circle { r: Vec<Size> }
trait Shape { fn area(&self) -> Size; }
impl Shape for Circle {
    fn area(&self) -> Size { assert!(valid(1)); Size::from(self.scale(read::<u8>())) }
}`,
    defines: 'struct Circle 2-3, interface Shape 4-4, method Shape.area 4-4, impl Circle 5-7, method Circle.area 6-6',
    calls: 'assert valid Size.from self.scale read',
    types: 'Vec Size Shape Circle',
    imports: { module: 'crate::io', name: 'load', alias: 'read' },
  },
  'A.java': {
    source: `import org.shapes.Unit;
class Circle extends Base implements Shape {
  @Inject Size radius;
  Circle() {}
  @Override
  public List<Size> area(Unit unit) { return Maths.square(scale(new Box<Size>())); }
}`,
    defines: 'class Circle 2-7, field Circle.radius 3-3, constructor Circle.Circle 4-4, method Circle.area 5-6',
    calls: 'Maths.square scale Box',
    types: 'Base Shape Size List Unit',
    imports: { module: 'org.shapes', name: 'Unit' },
  },
  'a.c': {
    source: `#include "shape.h"
#define LIMIT 3
struct circle { size_type r; };
int half(int n);
static char *describe(struct circle *c) {
  return format(c->area(c));
}`,
    defines: 'macro LIMIT 2-2, struct circle 3-3, prototype half 4-4, function describe 5-7',
    calls: 'format c.area',
    types: 'size_type circle',
    imports: { module: 'shape.h' },
  },
  'a.cpp': {
    source: `#include <shape.h>
namespace geo {
class Circle : public Shape { Size area(); int sides() { return 0; } };
Size Circle::area() { return maths::square(make<Unit>(new Box())); }
}`,
    defines:
      'module geo 2-5, class geo.Circle 3-3, prototype Circle.area 3-3, method Circle.sides 3-3, method Circle.area 4-4',
    calls: 'maths.square make Box',
    types: 'Shape Size Unit',
    imports: { module: 'shape.h' },
  },
  'A.cs': {
    source: `using Geo.Units;
class Circle : Shape {
  public Size Radius { get; }
  [Pure]
  public List<Size> Area(Unit unit) { return Maths.Square(Scale<int>(new Box())); }
}`,
    defines: 'class Circle 2-6, field Circle.Radius 3-3, method Circle.Area 4-5',
    calls: 'Maths.Square Scale Box',
    types: 'Shape Size List Unit',
    imports: { module: 'Geo.Units' },
  },
  'a.rb': {
    source: `require_relative 'shape'
class Circle < Shape
  LIMIT = 3
  # Round.
  def area
    prepare
    Maths.square(2)
  end
end`,
    defines: 'class Circle 2-9, field Circle.LIMIT 3-3, method Circle.area 4-8',
    calls: 'require_relative prepare Maths.square',
    types: 'Shape Maths',
    imports: { module: 'shape' },
  },
  'a.php': {
    source: `<?php
use Geo\\Units\\Unit as Measure;
class Circle extends Base implements Shape {
  private $radius;
  public function area(Measure $unit): Size { return Maths::square($this->scale(half(new Box()))); }
}`,
    defines: 'class Circle 3-6, field Circle.radius 4-4, method Circle.area 5-5',
    calls: 'Maths.square this.scale half Box',
    types: 'Base Shape Measure Size Maths',
    imports: { module: 'Geo\\Units', name: 'Unit', alias: 'Measure' },
  },
};

test('each language has a sample, and a grammar that the pack ships', () => {
  expect(new Set(Object.keys(SAMPLES).map(languageOf))).toEqual(new Set(languages));
  const shipped = vendoredFiles('graph').map(({ path }) => path);
  for (const { grammar } of languages) expect(shipped).toContain(`vendor/${grammar}`);
});

describe.each(Object.entries(SAMPLES))('%s', (path, sample) => {
  test('gives definitions, calls, types and imports', async () => {
    const { definitions, references, imports, partial } = await parseStructure(path, sample.source, vendored);
    const used = (wanted) => references.filter(([, , kind]) => kind === wanted);
    expect(partial).toBeUndefined();
    expect(
      definitions.map((each) => `${each.kind} ${fullName(each)} ${each.startLine}-${each.endLine}`).join(', '),
    ).toBe(sample.defines);
    expect(new Set(used('call').map(([name, , , receiver]) => (receiver ? `${receiver}.${name}` : name)))).toEqual(
      new Set(sample.calls.split(' ')),
    );
    expect(new Set(used('type').map(([name]) => name))).toEqual(new Set(sample.types.split(' ')));
    expect(imports).toContainEqual(sample.imports);
  });

  // Ruby's stock query relies on a pass over local variables, without which it tags every identifier.
  test.skipIf(path === 'a.rb')("finds every name that the grammar's stock query does", async () => {
    const { definitions, references } = await parseStructure(path, sample.source, vendored);
    const { grammar: file } = languageOf(path);
    const stock = [...(/\.tsx?$/.test(path) ? ['tree-sitter-javascript'] : []), dirname(file)].map((name) =>
      vendored(`${name}/queries/tags.scm`),
    );
    const grammar = await Language.load(vendored(file));
    const query = new Query(
      grammar,
      stock
        .filter(existsSync)
        .map((each) => readFileSync(each, 'utf8'))
        .join('\n'),
    );
    const tagged = query
      .matches(new Parser().setLanguage(grammar).parse(sample.source).rootNode)
      .filter(({ captures }) => captures.some(({ name }) => /^(?:definition|reference)\./.test(name)))
      .flatMap(({ captures }) => captures.filter(({ name }) => name === 'name').map(({ node }) => node.text));
    expect(tagged.length).toBeGreaterThan(0);
    expect([...definitions.map(({ name }) => name), ...references.map(([name]) => name)]).toEqual(
      expect.arrayContaining(tagged),
    );
  });
});

test('a syntax error leaves the rest of the file usable', async () => {
  const source = 'def before():\n    pass\n\ndef broken(:\n    ))\n\ndef after():\n    pass\n';
  const { definitions, partial } = await parseStructure('a.py', source, vendored);
  expect(partial).toBe('syntax errors');
  expect(definitions.map(({ name }) => name)).toEqual(expect.arrayContaining(['before', 'after']));
});

test('definitions after a construct that derails the parser are recovered', async () => {
  // The grammar cannot read call signatures that no semicolon parts.
  const signature = '  <\n    A = {},\n  >(\n    a: H<E, A>\n  ): [H<E, A>]\n';
  const source = `export interface Make<E> {\n  <A = {}>(a: H<E, A>): [H<E, A>]\n${signature}\n${signature}}\n\nexport class After<E extends Env = Env> {\n  run() {}\n}\n`;
  const { definitions } = await parseStructure('a.ts', source, vendored);
  expect(definitions.map(fullName)).toEqual(['Make', 'After', 'After.run']);
});
