; Read together with c.scm.
(function_definition
  declarator: [
    (function_declarator declarator: [(field_identifier) (qualified_identifier)] @name)
    (_ (function_declarator declarator: [(field_identifier) (qualified_identifier)] @name))])
  @function
(class_specifier name: (type_identifier) @name body: (_)) @class
(alias_declaration name: (_) @name) @type
(namespace_definition name: (_) @name) @namespace

(call_expression function: [(qualified_identifier) @call (template_function name: (_) @call)])
(new_expression type: (type_identifier) @call)

(raw_string_literal) @prose
