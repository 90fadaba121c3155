(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(union_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(mod_item name: (_) @name body: (_)) @module
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(impl_item type: [(type_identifier) @name (generic_type type: (_) @name)]) @extension

(call_expression
  function: [
    (identifier) @call
    (field_expression field: (_) @call)
    (scoped_identifier name: (_) @call)
    (generic_function
      function: [
        (identifier) @call
        (field_expression field: (_) @call)
        (scoped_identifier name: (_) @call)])])
(macro_invocation macro: (identifier) @call)

(use_declaration
  argument: [
    (scoped_identifier) @import
    (use_wildcard (_) @import)
    (use_as_clause path: (_) @import)
    (scoped_use_list path: (_) @import list: (use_list (_) @item))])
(mod_item name: (_) @import !body)

[(line_comment) (block_comment) (string_content)] @prose
