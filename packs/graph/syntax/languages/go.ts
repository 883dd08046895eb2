import type { Language } from '../language.ts';
import { C_LEXIS } from '../lexis.ts';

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

(import_spec name: (_)? @alias path: (_) @module)
`,
  complexity: `
[(function_declaration body: (_)) (method_declaration body: (_)) (func_literal)] @function
[(if_statement) (for_statement) (expression_case) (type_case) (communication_case) "&&" "||"] @decision
`,
  lexis: { ...C_LEXIS, literals: [/`[^`]*`?/, ...C_LEXIS.literals] },
  reach: 'folder',
};
