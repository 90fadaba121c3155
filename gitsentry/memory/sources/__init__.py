"""The formats that `import` reads. Each yields (where in the source, record)."""
