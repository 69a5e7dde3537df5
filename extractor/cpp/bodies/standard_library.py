"""The names of the C and C++ libraries, and the types that their containers and smart pointers give."""

import re

import grammars
from extractor.bodies.syntax import UNKNOWN, Type
from extractor.cpp.joining.index import last_part, parent_scope
from extractor.cpp.joining.libraries import Libraries

_GRAMMAR = grammars.load("cpp_standard_library")
CLASSES = frozenset(_GRAMMAR["classes"])
FUNCTIONS = frozenset(_GRAMMAR["functions"])
C_NUMBER = re.compile(_GRAMMAR["c_numbers"])
C_TYPE = re.compile(_GRAMMAR["c_types"])
_C_FUNCTION = re.compile(_GRAMMAR["c_functions"], re.VERBOSE)
_POINTERS, _SEQUENCES, _MAPS = (frozenset(_GRAMMAR[name]) for name in ("pointers", "sequences", "maps"))
_GIVE_ELEMENT = frozenset(["at", "back", "front", "top", "value"])
_GIVE_ITERATOR = frozenset(["begin", "cbegin", "cend", "end", "find", "lower_bound", "rbegin", "rend", "upper_bound"])
_lists_of = Libraries({}).lists_of


def is_library_function(name: str) -> bool:
    """Returns whether a library that the grammars describe has a free function of this name."""
    return bool(_C_FUNCTION.fullmatch(name) or _lists_of(name))


def is_library_class(name: str) -> bool:
    """Returns whether a qualified name is known to be a class, so that `name(...)` constructs an object."""
    return (parent_scope(name) == "std" and last_part(name) in CLASSES) or "scoped_lock" in _lists_of(name)


def pointer_to(target: Type) -> Type:
    """Returns the type of a pointer to a value."""
    return target._replace(storage="pointer")


def pointee(pointer: Type) -> Type:
    """Returns the type of `*x`, where `x` is a pointer, a smart pointer or an iterator."""
    if pointer.storage in ("pointer", "array"):
        return pointer._replace(storage="value")
    if pointer.name.endswith("iterator"):
        return element(pointer._replace(name=parent_scope(pointer.name)))
    return pointer.arguments[0] if pointer.arguments and last_part(pointer.name) in _POINTERS else UNKNOWN


def element(collection: Type) -> Type:
    """Returns the element type of an array or a standard container, which is a pair for a `std::map`, or UNKNOWN."""
    name, arguments = last_part(collection.name), collection.arguments
    if collection.storage == "array":
        return collection._replace(storage="value")
    if name in _MAPS and len(arguments) > 1:
        return Type("std::pair", is_bound=True, arguments=arguments[:2])
    return arguments[0] if arguments and name in _SEQUENCES else UNKNOWN


def indexed(collection: Type) -> Type:
    """Returns the type of `x[i]`."""
    if collection.storage in ("pointer", "array") or last_part(collection.name) in _POINTERS:
        return pointee(collection)
    found = element(collection)
    return field_type(found, "second") if last_part(collection.name) in _MAPS else found


def field_type(owner: Type, name: str) -> Type:
    """Returns the type of `first` or `second` of a `std::pair`, and UNKNOWN for any other field."""
    is_pair = owner.name == "std::pair" and len(owner.arguments) > 1
    return owner.arguments[name == "second"] if is_pair and name in ("first", "second") else UNKNOWN


def result_type(owner: Type, method: str) -> Type:
    """Returns the type that a common method of a standard container, smart pointer or atomic returns, or UNKNOWN."""
    name, arguments = last_part(owner.name), owner.arguments
    if not arguments:
        return UNKNOWN
    if name in _POINTERS and method in ("get", "release"):
        return pointer_to(arguments[0])
    if name == "weak_ptr" and method == "lock":
        return owner._replace(name=owner.name.replace("weak_ptr", "shared_ptr"))
    if name == "atomic" and method in ("load", "exchange"):
        return arguments[0]
    if method in _GIVE_ITERATOR and (name in _SEQUENCES or name in _MAPS):
        return owner._replace(name=f"{owner.name}::iterator")
    return indexed(owner) if method in _GIVE_ELEMENT else UNKNOWN
