(function_definition
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (_ (function_declarator declarator: (identifier) @name))
    (_ (_ (function_declarator declarator: (identifier) @name)))]) @function
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name value: (_)) @variable
(translation_unit (declaration (init_declarator declarator: (identifier) @name)) @variable)
(enumerator name: (_) @name) @variable
(struct_specifier name: (type_identifier) @name body: (_)) @type
(union_specifier name: (type_identifier) @name body: (_)) @type
(enum_specifier name: (type_identifier) @name body: (_)) @type
(type_definition
  declarator: [(type_identifier) @name (pointer_declarator (type_identifier) @name)]) @type

(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)])

(preproc_include path: (_) @import)

[(comment) (string_literal) (system_lib_string)] @prose
