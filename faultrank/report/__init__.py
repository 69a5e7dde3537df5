"""HTML reports. Each is one file, with its style, scripts and data inside."""
