"""Works out how a tree would be compiled: its flags, its includes, and its translation units."""
