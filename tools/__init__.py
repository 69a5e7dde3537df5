"""Programs that measure the figures in the manual and make the bundled data. docs/development.md lists them."""
