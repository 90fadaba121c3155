"""One index for many repositories, on PostgreSQL with pgvector."""
