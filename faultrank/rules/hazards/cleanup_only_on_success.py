"""The rule `cleanup-only-on-success`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.path_facts import term_of
from extractor.bodies.resources import is_listed
from extractor.bodies.unit import Unit
from extractor.bodies.value_uses import uses_in
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class CleanupOnlyOnSuccess(HazardRule, frozen=True):
    """A future's `thenRun` or `thenAccept` does nothing but clean up, and no other stage handles a failure.

    These actions do not run if the future fails or is cancelled, so each failure leaves something behind. Use
    `whenComplete`.
    """

    name = "cleanup-only-on-success"
    title = "Cleanup runs only if a future succeeds"
    confidence = 0.75

    cleanup: str
    stage: str

    reported = (
        Example(
            "java",
            """
            import java.util.Set;
            import java.util.concurrent.CompletableFuture;
            class Pool {
              private Set<CompletableFuture<?>> pending;
              void track(CompletableFuture<?> reply) {
                pending.add(reply);
                reply.thenRun(() -> pending.remove(reply)); // reported
              }
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.Set;
            import java.util.concurrent.CompletableFuture;
            class Pool {
              private Set<CompletableFuture<?>> pending;
              void track(CompletableFuture<?> reply) {
                pending.add(reply);
                reply.whenComplete((result, error) -> pending.remove(reply));
              }
            }
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        if unit.language != "java":
            return
        uses = uses_in(unit)
        for method, nodes in uses.nodes.items():
            calls = nodes.of(ast.Call)
            stages = [call for call in calls if is_listed("java.on_success", call.name) and uses.is_discarded(call)]
            if not stages:
                continue
            handlers = [call for call in calls if is_listed("java.on_failure", call.name)]
            handled = {term_of(each) for call in handlers for each in (call, call.receiver)}
            for stage in stages:
                if term_of(stage.receiver) not in handled and (cleanup := _only_cleanup(stage)):
                    yield cls(cleanup.name, stage.name).at(method, stage.line)

    def message(self) -> str:
        return f"`{self.cleanup}()` is in `{self.stage}`, so it does not run if the future fails"

    def identity(self) -> str:
        return self.cleanup


def _only_cleanup(stage: ast.Call) -> ast.Call | None:
    """Returns the cleanup in a stage's action, if it does nothing else and does not need the future's result."""
    action = stage.arguments[0] if stage.arguments else None
    if not isinstance(action, ast.Lambda):
        return None
    nodes = list(ast.walk(action.body))
    if any(isinstance(node, ast.Local) and node.variable in action.parameters for node in nodes):
        return None
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    lists = ("names.removes_words", "names.releases_words")
    return calls[0] if calls and all(any(is_listed(each, call.name) for each in lists) for call in calls) else None
