(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @class
(module name: (_) @name) @module
(assignment left: (constant) @name) @variable

(call method: (identifier) @call)

(call
  method: (identifier) @loader
  arguments: (argument_list . (string (string_content) @import))
  (#any-of? @loader "require" "require_relative" "load"))

[(comment) (string_content) (heredoc_content)] @prose
