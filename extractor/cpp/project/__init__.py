"""How a tree would be compiled: its flags, what its files include, and the translation units."""
