import { CHARACTER, NESTED_SLASH_COMMENTS } from '../comments.ts';
import type { Language } from '../language.ts';

const CALLEE = '(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)';

export const rust: Language = {
  name: 'Rust',
  extensions: ['rs'],
  grammar: 'tree-sitter-rust/tree-sitter-rust.wasm',
  tags: `
(function_item name: (_) @name) @definition.function
(function_signature_item name: (_) @name) @definition.function
(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.struct
(enum_item name: (_) @name) @definition.enum
(type_item name: (_) @name) @definition.type
(trait_item name: (_) @name) @definition.interface
(mod_item name: (_) @name body: (_)) @definition.module
(macro_definition name: (_) @name) @definition.macro
(const_item name: (_) @name) @definition.variable
(static_item name: (_) @name) @definition.variable
(impl_item type: [
  (type_identifier) @name
  (generic_type type: (type_identifier) @name)
  (scoped_type_identifier name: (_) @name)
  (reference_type type: (type_identifier) @name)
]) @definition.impl

(call_expression function: [${CALLEE}])
(generic_function function: [${CALLEE}])
(macro_invocation macro: [(identifier) @call (scoped_identifier name: (_) @call)])
; A macro's arguments are not parsed, so a name before a parenthesis there counts as a call.
(token_tree (identifier) @call . (token_tree . "("))
(type_identifier) @type
(scoped_identifier path: (identifier) @type (#match? @type "^[A-Z]"))

(identifier) @value
(attribute (token_tree (string_literal (string_content) @symbol)))
(use_declaration) @skip
[(function_item) (function_signature_item) (closure_expression) (block)] @scope
(parameter pattern: (identifier) @parameter)
(closure_parameters (identifier) @parameter)
(let_declaration pattern: (identifier) @local)

(use_declaration argument: (scoped_identifier path: (_) @module name: (_) @imported))
(use_as_clause path: (scoped_identifier path: (_) @module name: (_) @imported) alias: (_) @alias)
(use_wildcard (_) @module)
(scoped_use_list path: (_) @module list: (use_list [
  (identifier) @imported
  (scoped_identifier name: (_) @imported)
  (use_as_clause path: (identifier) @imported alias: (_) @alias)
]))
`,
  complexity: `
[(function_item) (closure_expression)] @function
[(if_expression) (for_expression) (while_expression) (loop_expression)] @decision
(let_declaration "else" @decision)
(match_arm pattern: (_) @decision (#not-eq? @decision "_"))
(match_pattern "if" @decision)
(binary_expression operator: ["&&" "||"] @decision)
(let_chain "&&" @decision)
`,
  commentSyntax: {
    comments: NESTED_SLASH_COMMENTS,
    literals: [/\bb?r(?<fence>#{0,9})"[\s\S]*?(?:"\k<fence>|$)/, /"[^"\\]*(?:\\[\s\S][^"\\]*){0,9999}"?/, CHARACTER],
  },
  reach: 'file',
};
