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

(import_declaration (scoped_identifier scope: (_) @module name: (_) @imported))
`,
  reach: 'folder',
  implicitReceiver: true,
};
