import { DOUBLE_QUOTED, HASH_LINE, HERE_DOCUMENT, SINGLE_QUOTED } from '../comments.ts';
import type { Language } from '../language.ts';

const CONSTANT = '[(constant) @name (scope_resolution name: (_) @name)]';

export const ruby: Language = {
  name: 'Ruby',
  extensions: ['rb', 'rake', 'gemspec'],
  grammar: 'tree-sitter-ruby/tree-sitter-ruby.wasm',
  tags: `
(method name: (_) @name) @definition.function
(singleton_method name: (_) @name) @definition.method
(alias name: (_) @name) @definition.method
(class name: ${CONSTANT}) @definition.class
(module name: ${CONSTANT}) @definition.module
(assignment left: (constant) @name) @definition.variable
(call
  method: (identifier) @runner arguments: (argument_list . (string) @name) block: (_)
  (#any-of? @runner "describe" "context" "it" "test" "specify")) @definition.test

(call method: (identifier) @call)
; A call needs no parentheses, so a name that stands alone, or is assigned or called on, may be one.
(body_statement (identifier) @call)
(then (identifier) @call)
(assignment right: (identifier) @call)
(call receiver: (identifier) @call)
(constant) @type

(identifier) @value
[(simple_symbol) (bare_symbol)] @symbol
[(method) (singleton_method) (lambda) (block) (do_block)] @scope
(method_parameters (identifier) @parameter)
(block_parameters (identifier) @parameter)
(optional_parameter name: (_) @local)
(keyword_parameter name: (_) @local)
(assignment left: (identifier) @local)

(call
  method: (identifier) @loader arguments: (argument_list (string) @module)
  (#any-of? @loader "require" "require_relative"))
`,
  complexity: `
; A block is part of its method, as the body of a loop is elsewhere.
[(method) (singleton_method) (lambda)] @function
[
  (if) (elsif) (unless) (while) (until) (for) (when) (in_clause) (rescue) (conditional) (if_guard) (unless_guard)
  (if_modifier) (unless_modifier) (while_modifier) (until_modifier) (rescue_modifier) "&&=" "||="
] @decision
(binary operator: ["&&" "||" "and" "or"] @decision)
`,
  commentSyntax: {
    comments: [HASH_LINE, /(?<![^\n])=begin\b[\s\S]*?(?:\n=end\b[^\n]*|$)/],
    literals: [HERE_DOCUMENT, DOUBLE_QUOTED, SINGLE_QUOTED],
  },
  reach: 'repository',
  implicitReceiver: true,
};
