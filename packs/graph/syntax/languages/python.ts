import { DOUBLE_QUOTED, HASH_LINE, SINGLE_QUOTED, TRIPLE_QUOTED } from '../comments.ts';
import type { Language } from '../language.ts';

/** A string in triple quotes that starts its line. */
const DOCSTRING = /r?(?<quotes>"""|'{3})(?<=(?:^|\n)[ \t]{0,80}r?...)[\s\S]*?(?:\k<quotes>|$)/;

export const python: Language = {
  name: 'Python',
  extensions: ['py', 'pyi'],
  grammar: 'tree-sitter-python/tree-sitter-python.wasm',
  tags: `
(class_definition name: (_) @name) @definition.class
(function_definition name: (_) @name) @definition.function
(assignment left: (identifier) @name) @definition.variable

(call function: [(identifier) @call (attribute attribute: (_) @call)])
(decorator [(identifier) @call (attribute attribute: (_) @call)])
(class_definition superclasses: (argument_list [(identifier) @type (attribute attribute: (_) @type)]))
(type [(identifier) @type (attribute attribute: (_) @type) (binary_operator (identifier) @type)])
(generic_type (identifier) @type)

(identifier) @value
[(import_statement) (import_from_statement)] @skip
(keyword_argument name: (_) @skip)
[(function_definition) (lambda)] @scope
(parameters [(identifier) @parameter (typed_parameter . (identifier) @parameter)])
(lambda_parameters (identifier) @parameter)
(default_parameter name: (identifier) @local)
(typed_default_parameter name: (_) @local)
(assignment left: (identifier) @local)
(pattern_list (identifier) @local)
(for_statement left: (identifier) @local)

(import_statement name: [(dotted_name) @module (aliased_import name: (_) @module alias: (_) @alias)])
(import_from_statement
  module_name: (_) @module name: [(dotted_name) @imported (aliased_import name: (_) @imported alias: (_) @alias)])
(import_from_statement module_name: (_) @module (wildcard_import))
`,
  complexity: `
[(function_definition) (lambda)] @function
[
  (if_statement) (elif_clause) (for_statement) (while_statement) (conditional_expression) (except_clause)
  (for_in_clause) (if_clause) "and" "or"
] @decision
(case_clause . (case_pattern) @decision (#not-eq? @decision "_"))
`,
  commentSyntax: {
    comments: [HASH_LINE, DOCSTRING],
    literals: [TRIPLE_QUOTED, /'''[\s\S]*?(?:'''|$)/, DOUBLE_QUOTED, SINGLE_QUOTED],
  },
  reach: 'file',
};
