"""Worker processes, the cache and memory management. Nothing here changes a result."""
