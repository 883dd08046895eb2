import { type CommentSyntax, DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_BLOCK, SLASH_LINE } from '../comments.ts';
import type { Language } from '../language.ts';

const FUNCTION = '[(arrow_function) (function_expression) (generator_function)]';

export const PARAMETER = `(identifier) @parameter (rest_pattern (identifier) @parameter)
  (object_pattern (shorthand_property_identifier_pattern) @parameter)`;

/** What TypeScript's grammar has in common with JavaScript's. */
export const SCRIPT_TAGS = `
(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(class_declaration name: (_) @name) @definition.class
(method_definition name: (_) @name) @definition.method
(variable_declarator name: (identifier) @name value: ${FUNCTION}) @definition.function
(variable_declarator name: (identifier) @name value: (class)) @definition.class
(assignment_expression
  left: [(identifier) @name (member_expression property: (_) @name)] right: ${FUNCTION}) @definition.function
(pair key: (property_identifier) @name value: ${FUNCTION}) @definition.function
(function_expression name: (_) @name) @definition.function
(class name: (_) @name) @definition.class
(program (_ (variable_declarator name: (identifier) @name) @definition.variable))
(export_statement (_ (variable_declarator name: (identifier) @name) @definition.variable))
(call_expression
  function: (identifier) @runner arguments: (arguments . [(string) (template_string)] @name)
  (#any-of? @runner "describe" "it" "test" "suite")) @definition.test

(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])

[(identifier) (shorthand_property_identifier)] @value
(member_expression property: (_) @value)
(subscript_expression index: (string (string_fragment) @symbol))
(variable_declarator name: (object_pattern [(shorthand_property_identifier_pattern) @symbol (pair_pattern key: (_) @symbol)]))
[(import_statement) (export_clause)] @skip
[(function_declaration) (generator_function_declaration) (method_definition) (statement_block) (catch_clause)] @scope
[(arrow_function) (function_expression) (generator_function) (for_statement) (for_in_statement)] @scope
(arrow_function parameter: (identifier) @parameter)
(catch_clause parameter: (identifier) @parameter)
(variable_declarator name: (identifier) @local)
(for_in_statement left: (identifier) @local)
(array_pattern (identifier) @local)
(pair_pattern value: (identifier) @local)

(import_statement source: (_) @module)
(import_statement (import_clause [(identifier) @alias @default (namespace_import (identifier) @alias)]) source: (_) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @imported alias: (_)? @alias))) source: (_) @module)
(export_statement source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_)? @alias)) source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_) @alias)) !source)
(export_statement "default" @alias [(identifier) @imported (_ name: (_) @imported)])
(variable_declarator
  name: [
    (identifier) @alias
    (object_pattern [(shorthand_property_identifier_pattern) @imported (pair_pattern key: (_) @imported value: (_) @alias)])
  ]
  value: (call_expression function: (identifier) @loader arguments: (arguments (string) @module))
  (#eq? @loader "require"))
`;

/** A lower-case element is HTML, and no call. */
export const JSX_TAGS = `
(jsx_opening_element name: (identifier) @call (#match? @call "^[A-Z]"))
(jsx_self_closing_element name: (identifier) @call (#match? @call "^[A-Z]"))
(jsx_opening_element name: (identifier) @skip)
(jsx_self_closing_element name: (identifier) @skip)
(jsx_closing_element) @skip
`;

export const SCRIPT_COMPLEXITY = `
[(function_declaration) (generator_function_declaration) (method_definition)] @function
${FUNCTION} @function
[
  (if_statement) (for_statement) (for_in_statement) (while_statement) (do_statement) (ternary_expression)
  (switch_case) (catch_clause) "&&" "||" "??" "&&=" "||=" "??="
] @decision
`;

const TEMPLATE = /`[^`\\]*(?:\\[\s\S][^`\\]*){0,9999}`?/;
/** A slash starts a pattern where no value stands before it. */
const PATTERN = /\/(?<=(?:[(,=:[!&|?{;\n]|=>|return) {0,40}\/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\[\n]){1,500}\//;

export const SCRIPT_COMMENT_SYNTAX: CommentSyntax = {
  comments: [SLASH_LINE, SLASH_BLOCK],
  literals: [DOUBLE_QUOTED, SINGLE_QUOTED, TEMPLATE, PATTERN],
};

export const javascript: Language = {
  name: 'JavaScript',
  extensions: ['js', 'jsx', 'mjs', 'cjs'],
  grammar: 'tree-sitter-javascript/tree-sitter-javascript.wasm',
  tags: `${SCRIPT_TAGS}${JSX_TAGS}
(field_definition property: (_) @name value: ${FUNCTION}) @definition.method
(class_heritage (identifier) @type)
(formal_parameters [${PARAMETER} (assignment_pattern left: (identifier) @parameter)])
`,
  complexity: SCRIPT_COMPLEXITY,
  commentSyntax: SCRIPT_COMMENT_SYNTAX,
  reach: 'file',
};
