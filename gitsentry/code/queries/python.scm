(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(module (expression_statement (assignment left: (identifier) @name) @variable))

(call function: [(identifier) @call (attribute attribute: (identifier) @call)])

(import_statement name: [(dotted_name) @import (aliased_import name: (dotted_name) @import)])
(import_from_statement module_name: (_) @import (wildcard_import))
(import_from_statement
  module_name: (_) @import
  name: [(dotted_name) @item (aliased_import name: (dotted_name) @item)])

[(comment) (string_content)] @prose
