import { C_COMMENT_SYNTAX } from '../comments.ts';
import type { Language } from '../language.ts';

export const go: Language = {
  name: 'Go',
  extensions: ['go'],
  grammar: 'tree-sitter-go/tree-sitter-go.wasm',
  tags: `
(function_declaration name: (_) @name) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @definition.method
(method_elem name: (_) @name) @definition.method
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name) @definition.type
(const_spec name: (identifier) @name) @definition.variable
(var_spec name: (identifier) @name) @definition.variable

(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])
(type_identifier) @type

(identifier) @value
(selector_expression field: (_) @value)
(keyed_element key: (literal_element (identifier) @symbol))
[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (block)] @scope
[(if_statement) (for_statement) (expression_case) (type_case) (communication_case) (default_case)] @scope
(parameter_declaration (identifier) @parameter)
(short_var_declaration left: (expression_list (identifier) @local))
(range_clause left: (expression_list (identifier) @local))
(var_spec (identifier) @local)

(import_spec name: (_)? @alias path: (_) @module)
`,
  complexity: `
[(function_declaration body: (_)) (method_declaration body: (_)) (func_literal)] @function
[(if_statement) (for_statement) (expression_case) (type_case) (communication_case) "&&" "||"] @decision
`,
  commentSyntax: { ...C_COMMENT_SYNTAX, literals: [/`[^`]*`?/, ...C_COMMENT_SYNTAX.literals] },
  reach: 'folder',
};
