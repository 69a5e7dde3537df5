"""Metrics that count declared classes, methods and fields."""

from collections.abc import Callable
from typing import get_args

from extractor.facts import FieldFacts, FunctionFacts, Visibility
from extractor.linking.system import Class, Function
from extractor.metrics.metric import ABOVE_METHODS, UNDERSTAND, Family, Needs, RollUp, at_class, at_function
from extractor.metrics.scope import Scope
from extractor.places import Place

FAMILY = Family("Declarations", UNDERSTAND)


def _methods(name: str, label: str, definition: str, counts: Callable[[FunctionFacts], bool]) -> None:
    def methods(scope: Scope) -> list[Function]:
        return [each for each in scope.functions if each.facts.owner and counts(each.facts)]

    def evidence(scope: Scope) -> list[Place]:
        return [at_function(each, "declared here") for each in methods(scope)]

    FAMILY.metric(name, label, definition, levels=ABOVE_METHODS, evidence=evidence, local=True)(
        lambda scope: len(methods(scope))
    )


def _methods_that_are(visibility: Visibility) -> None:
    label = "methods with no access modifier" if visibility == "default" else f"{visibility} methods"
    definition = f"{label.capitalize()}, by the modifier as written, or in C++ by the section."
    _methods(f"CountDeclMethod{visibility.title()}", label, definition, lambda facts: facts.visibility == visibility)


def _fields(name: str, label: str, definition: str, says_static: bool) -> None:
    def fields(scope: Scope) -> list[FieldFacts]:
        declared = (field for each in scope.classes for field in each.facts.fields)
        return [field for field in declared if (field.is_static and not field.is_implicitly_static) == says_static]

    def evidence(scope: Scope) -> list[Place]:
        return [Place(scope.file.source.path, field.line, field.member) for field in fields(scope)]

    FAMILY.metric(name, label, definition, levels=ABOVE_METHODS, evidence=evidence, local=True)(
        lambda scope: len(fields(scope))
    )


def _each_class(scope: Scope) -> list[Place]:
    return [at_class(each, each.facts.name) for each in scope.classes]


@FAMILY.metric("CountDeclClass", "classes", levels=ABOVE_METHODS, roll_up=RollUp.FILE, evidence=_each_class, local=True)
def classes(scope: Scope) -> int:
    """The classes that a file defines: nested, local and anonymous ones too. For a class it is 1."""
    return len(scope.classes)


def _each_function(scope: Scope) -> list[Place]:
    return [at_function(each, "declared here") for each in scope.functions]


@FAMILY.metric(
    "CountDeclFunction", "functions", levels=ABOVE_METHODS, roll_up=RollUp.FILE, evidence=_each_function, local=True
)
def functions(scope: Scope) -> int:
    """Methods and free functions. Each counts where its body is, or where it is declared if it has none."""
    return len(scope.functions)


_methods("CountDeclMethod", "methods", "Written methods, constructors, destructors and operators.", lambda _: True)


def _with_inherited(subject: Class) -> list[Function]:
    nearest_last = sorted(subject.ancestors, key=lambda each: (len(each.ancestors), each.facts.key))
    inherited = {
        method.facts.member: method
        for ancestor in nearest_last
        for method in ancestor.methods
        if method.facts.visibility != "private" and not method.facts.is_constructor
    }
    for method in subject.methods:
        inherited.pop(method.facts.member, None)
    return [*subject.methods, *inherited.values()]


def _each_with_inherited(scope: Scope) -> list[Place]:
    subject = scope.subject
    return [at_function(each, "its own" if each.owner is subject else "inherited") for each in _with_inherited(subject)]


@FAMILY.metric(
    "CountDeclMethodAll",
    "methods, with inherited ones",
    roll_up=RollUp.CLASS,
    needs=Needs.LINKS,
    evidence=_each_with_inherited,
)
def all_methods(scope: Scope) -> int:
    """Its own methods and those that it inherits from measured classes. Private methods, constructors, destructors
    and methods that are declared again with the same parameter types are not inherited.
    """
    return len(_with_inherited(scope.subject))


_methods("CountDeclClassMethod", "static methods", "Static methods.", lambda facts: facts.is_static)
_fields("CountDeclClassVariable", "static fields", "Fields that are declared `static`.", True)
_methods(
    "CountDeclInstanceMethod",
    "instance methods",
    "Methods that are not static, constructors among them.",
    lambda facts: not facts.is_static,
)
_fields(
    "CountDeclInstanceVariable",
    "instance fields",
    "Fields that are not declared static, and record components. As in Understand, that takes in the constants "
    "of enums and interfaces.",
    False,
)
for _visibility in get_args(Visibility):
    _methods_that_are(_visibility)
