import { C_COMMENT_SYNTAX } from '../comments.ts';
import type { Language } from '../language.ts';

const CALLEE = '(identifier) @call (generic_name (identifier) @call)';
const TYPE = '[(identifier) @type (generic_name (identifier) @type)]';
const TYPED = ['variable_declaration', 'parameter', 'property_declaration', 'nullable_type', 'array_type'];

export const csharp: Language = {
  name: 'C#',
  extensions: ['cs'],
  grammar: 'tree-sitter-c-sharp/tree-sitter-c_sharp.wasm',
  tags: `
(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
(namespace_declaration name: (_) @name) @definition.module
(method_declaration name: (_) @name) @definition.method
(local_function_statement name: (_) @name) @definition.function
(constructor_declaration name: (_) @name) @definition.constructor
(property_declaration name: (_) @name) @definition.field
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition.field

(invocation_expression function: [${CALLEE} (member_access_expression name: [${CALLEE}])])
(invocation_expression function: (conditional_access_expression (member_binding_expression name: [${CALLEE}])))
(object_creation_expression type: [${CALLEE}])
${TYPED.map((node) => `(${node} type: ${TYPE})`).join('\n')}
(method_declaration returns: ${TYPE})
(base_list ${TYPE})
(type_argument_list ${TYPE})
(type_parameter_constraint type: ${TYPE})

(identifier) @value
(using_directive) @skip
(argument name: (_) @skip)
[(method_declaration) (constructor_declaration) (local_function_statement) (lambda_expression) (block)] @scope
(parameter name: (_) @parameter)
(implicit_parameter) @parameter
(variable_declarator name: (_) @local)

(using_directive !name [(identifier) (qualified_name)] @module)
(using_directive name: (_) @alias (qualified_name qualifier: (_) @module name: (_) @imported))
`,
  complexity: `
[
  (method_declaration body: (_)) (constructor_declaration body: (_)) (destructor_declaration body: (_))
  (operator_declaration body: (_)) (conversion_operator_declaration body: (_)) (accessor_declaration body: (_))
  (local_function_statement) (lambda_expression) (anonymous_method_expression)
] @function
(property_declaration value: (arrow_expression_clause) @function)
[
  (if_statement) (for_statement) (foreach_statement) (while_statement) (do_statement) (conditional_expression)
  (catch_clause) (when_clause)
] @decision
(switch_section "case" @decision)
(switch_expression_arm . (_) @decision (#not-eq? @decision "_"))
(binary_expression operator: ["&&" "||" "??"] @decision)
"??=" @decision
`,
  commentSyntax: { ...C_COMMENT_SYNTAX, literals: [/@\$?"[^"]*(?:""[^"]*){0,9999}"?/, ...C_COMMENT_SYNTAX.literals] },
  reach: 'repository',
  implicitReceiver: true,
};
