"""Programs that regenerate bundled data, and that measure the figures in the docs."""
