"""Places that hold named, immutable objects. They know nothing of keys or records."""
