import { DOUBLE_QUOTED, HERE_DOCUMENT, SINGLE_QUOTED, SLASH_BLOCK, SLASH_LINE } from '../comments.ts';
import type { Language } from '../language.ts';

const named = (capture: string): string => `[(name) ${capture} (qualified_name (name) ${capture})]`;

export const php: Language = {
  name: 'PHP',
  extensions: ['php'],
  grammar: 'tree-sitter-php/tree-sitter-php.wasm',
  tags: `
(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(namespace_definition name: (_) @name) @definition.module
(function_definition name: (_) @name) @definition.function
(method_declaration name: (_) @name) @definition.method
(property_declaration (property_element (variable_name (name) @name))) @definition.field
(const_declaration (const_element . (name) @name)) @definition.variable

(function_call_expression function: ${named('@call')})
(object_creation_expression ${named('@call')})
(scoped_call_expression name: (name) @call)
(member_call_expression name: (name) @call)
(nullsafe_member_call_expression name: (name) @call)
(scoped_call_expression scope: ${named('@type')})
(named_type ${named('@type')})
(base_clause ${named('@type')})
(class_interface_clause ${named('@type')})

; A callable is written as a string: 'name', 'Class::name', or after an object in an array.
((string_content) @symbol (#match? @symbol "^[^ /.-]{1,200}$"))
(class_constant_access_expression (name) @value)

(namespace_use_clause (qualified_name (namespace_name) @module (name) @imported) alias: (_)? @alias)
`,
  complexity: `
[(function_definition) (method_declaration body: (_)) (anonymous_function) (arrow_function)] @function
[
  (if_statement) (else_if_clause) (for_statement) (foreach_statement) (while_statement) (do_statement)
  (conditional_expression) (case_statement) (match_conditional_expression) (catch_clause) "&&" "||" "??" "??=" "and" "or"
] @decision
`,
  commentSyntax: {
    comments: [SLASH_LINE, SLASH_BLOCK, /#(?!\[)[^\n]*/],
    literals: [HERE_DOCUMENT, DOUBLE_QUOTED, SINGLE_QUOTED],
  },
  reach: 'folder',
};
