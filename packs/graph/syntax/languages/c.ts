import { C_COMMENT_SYNTAX } from '../comments.ts';
import type { Language } from '../language.ts';

/** `name` is a pattern for a function's name. The result also matches where the function returns a pointer. */
export function declaratorOf(name: string): string {
  const plain = `(function_declarator declarator: ${name})`;
  return `[${plain} (_ ${plain}) (pointer_declarator declarator: (pointer_declarator declarator: ${plain}))]`;
}

export const C_TAGS = `
(function_definition declarator: ${declaratorOf('(identifier) @name')}) @definition.function
(declaration declarator: ${declaratorOf('(identifier) @name')}) @definition.prototype
(struct_specifier name: (type_identifier) @name body: (_)) @definition.struct
(union_specifier name: (type_identifier) @name body: (_)) @definition.struct
(enum_specifier name: (type_identifier) @name body: (_)) @definition.enum
(type_definition declarator: [(type_identifier) @name (pointer_declarator declarator: (type_identifier) @name)])
  @definition.type
(preproc_def name: (_) @name) @definition.macro
(preproc_function_def name: (_) @name) @definition.macro
(declaration declarator: (init_declarator declarator: [(identifier) @name (_ declarator: (identifier) @name)]))
  @definition.variable

(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)])
(type_identifier) @type

(identifier) @value
[(function_definition) (compound_statement)] @scope
(parameter_declaration declarator: [(identifier) @parameter (pointer_declarator declarator: (identifier) @parameter)])
(init_declarator declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)])
(declaration declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)])

(preproc_include path: (_) @module)
`;

export const C_COMPLEXITY = `
(function_definition body: (_)) @function
[(if_statement) (for_statement) (while_statement) (do_statement) (conditional_expression) "case"] @decision
(binary_expression operator: ["&&" "||"] @decision)
`;

export const c: Language = {
  name: 'C',
  extensions: ['c'],
  grammar: 'tree-sitter-c/tree-sitter-c.wasm',
  tags: C_TAGS,
  complexity: C_COMPLEXITY,
  commentSyntax: C_COMMENT_SYNTAX,
  reach: 'repository',
};
