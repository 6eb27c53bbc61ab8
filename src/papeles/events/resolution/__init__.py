"""Entity resolution across documents, for the `entities` and `links` tables and for the store."""
