"""The front end for C++ and C.

Each file is read twice. `syntax` finds its classes, functions and decisions from its text, which needs no library.
`compiler` asks libclang what the names in it refer to. `joining` then binds by name whatever the compiler could not.
`uncompiled` takes the compiler's place when no metric needs bound names.
`frontend` runs these steps. `bodies` is a later pass, which builds the syntax trees that the hazard rules look at.
"""
