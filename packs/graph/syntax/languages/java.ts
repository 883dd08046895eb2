import { C_COMMENT_SYNTAX } from '../comments.ts';
import type { Language } from '../language.ts';

export const java: Language = {
  name: 'Java',
  extensions: ['java'],
  grammar: 'tree-sitter-java/tree-sitter-java.wasm',
  tags: `
(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(annotation_type_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(method_declaration name: (_) @name) @definition.method
(constructor_declaration name: (_) @name) @definition.constructor
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition.field

(method_invocation name: (_) @call)
(method_reference (identifier) @call .)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)])
(type_identifier) @type

(identifier) @value
[(import_declaration) (package_declaration)] @skip
[(method_declaration) (constructor_declaration) (lambda_expression) (block)] @scope
(formal_parameter name: (_) @parameter)
(lambda_expression parameters: (identifier) @parameter)
(local_variable_declaration declarator: (variable_declarator name: (_) @local))

(import_declaration (scoped_identifier scope: (_) @module name: (_) @imported))
`,
  complexity: `
[(method_declaration body: (_)) (constructor_declaration) (compact_constructor_declaration) (lambda_expression)] @function
[
  (if_statement) (for_statement) (enhanced_for_statement) (while_statement) (do_statement) (ternary_expression)
  (catch_clause) (guard) "case" "&&" "||"
] @decision
`,
  commentSyntax: C_COMMENT_SYNTAX,
  reach: 'folder',
  implicitReceiver: true,
  separatesMethods: true,
};
