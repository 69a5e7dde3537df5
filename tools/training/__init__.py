"""Commands that measure public projects and fit the bundled models to them."""
