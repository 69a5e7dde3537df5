"""How work is carried out: workers, the cache and memory. Nothing here changes a result."""
