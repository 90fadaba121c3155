"""`Brain` and `Guard`, for Python programs."""
