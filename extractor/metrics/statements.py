"""Counts of statements."""

from extractor.metrics.metric import UNDERSTAND, Family
from extractor.metrics.scope import Scope

FAMILY = Family("Statements", UNDERSTAND)


@FAMILY.metric("CountSemicolon", "semicolons", local=True)
def semicolons(scope: Scope) -> int:
    """Semicolon tokens, both of those in a `for` head too."""
    return sum([region.code.semicolons for region in scope.regions])


@FAMILY.metric("CountStmtDecl", "declarations", local=True)
def declarations(scope: Scope) -> int:
    """One for the package, and for each import, named type, method, field or local declaration (`int a, b;` is one)
    and `for` head or resource that declares a variable.
    """
    return sum([region.code.declarations for region in scope.regions])


@FAMILY.metric("CountStmtExe", "executable statements", local=True)
def executable(scope: Scope) -> int:
    """One for each expression statement, `if`, loop, `switch`, `try`, `synchronized`, `return`, `throw`, `break`,
    `continue`, `yield` and `assert`, and one each for a `for`'s update part and non-declaring initialiser.
    """
    return sum([region.code.statements for region in scope.regions])


@FAMILY.metric("CountStmt", "statements", local=True)
def statements(scope: Scope) -> int:
    """`CountStmtDecl` plus `CountStmtExe`."""
    return declarations(scope) + executable(scope)
