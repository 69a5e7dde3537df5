"""Checks the paths through small graphs against the order of evaluation that Java and C++ define."""

import pytest

from extractor.bodies import syntax as ast
from extractor.bodies.control_flow import Action, analyse_forward, build_graph, steps_of

MARKS = {Action.EXIT_MONITOR: "unlock", Action.CLOSE_RESOURCE: "close", Action.END_SCOPE: "destroy"}


def call(name, *arguments):
    return ast.Call(1, None, name, arguments)


def block(*statements):
    return ast.Block(1, statements, 1)


def declare(value):
    return ast.Declare(1, ast.Variable("v", ast.UNKNOWN, 1), value)


def catch(name, *statements):
    return ast.Catch(1, [ast.Type(name)], None, block(*statements))


def paths(*statements):
    """Returns the calls and cleanups on each short path. Only `fail` throws, and `!` ends such a path."""
    graph = build_graph(block(*statements))

    def after(step, traces):
        is_call = step.action is Action.EVALUATE and isinstance(step.node, ast.Call)
        name = step.node.name if is_call else MARKS.get(step.action)
        return frozenset((*trace, name) for trace in traces if len(trace) < 6) if name else traces

    def after_exception(step, traces):
        return traces if getattr(step.node, "name", "") == "fail" else None

    states = analyse_forward(graph, frozenset({()}), after, frozenset.union, after_exception)
    ends = ((graph.exit, ()), (graph.exceptional_exit, ("!",)))
    return {" ".join(trace + mark) for end, mark in ends for trace in states.get(end, ())}


A, B, C, D = (call(name) for name in "abcd")
FAIL, BREAK, CONTINUE, RETURN = call("fail"), ast.Jump(1, "break"), ast.Jump(1, "continue"), ast.Return(1)
GUARD = declare(ast.New(1, ast.UNKNOWN, is_on_heap=False))

CASES = {
    "arguments come before their call": ([call("f", A, B)], {"a b f"}),
    "&& stops early": ([ast.If(1, ast.Operation(1, "&&", [A, B]), C, D)], {"a d", "a b d", "a b c"}),
    "a negated || stops early": (
        [ast.If(1, ast.Operation(1, "!", [ast.Operation(1, "||", [A, B])]), C)],
        {"a", "a b", "a b c"},
    ),
    "?: takes one side": ([ast.Operation(1, "?:", [A, B, C])], {"a b", "a c"}),
    "a lambda does not run": ([call("f", ast.Lambda(1, [], block(A)))], {"f"}),
    "continue runs the update": ([ast.Loop(1, A, block(B, CONTINUE, D), [C])], {"a", "a b c a"}),
    "do runs once": ([ast.Loop(1, ast.Constant(1, "false"), A, tests_first=False)], {"a"}),
    "only break leaves an endless loop": ([ast.Loop(1, ast.Constant(1, "true"), block(A, BREAK)), B], {"a b"}),
    "a labelled break leaves both loops": (
        [ast.Labelled(1, "x", ast.Loop(1, None, block(ast.Loop(1, None, ast.Jump(1, "break", "x")), A))), B],
        {"b"},
    ),
    "an arm falls through": ([ast.Switch(1, A, [block(B), block(C, BREAK), block(D)], True)], {"a b c", "a c", "a d"}),
    "a switch with no default may do nothing": ([ast.Switch(1, A, [block(B)], False)], {"a", "a b"}),
    "goto skips": ([ast.If(1, A, ast.Jump(1, "goto", "x")), B, ast.Labelled(1, "x", C)], {"a c", "a b c"}),
    "finally runs on every way out": (
        [ast.Try(1, [], block(FAIL, ast.If(1, A, RETURN)), final=block(B)), C],
        {"b !", "fail a b", "fail a b c"},
    ),
    "an exception may pass a handler": (
        [ast.Try(1, [], block(FAIL), [catch("java.io.IOException", A)])],
        {"fail", "a", "!"},
    ),
    "nothing passes a handler of Throwable": (
        [ast.Try(1, [], block(ast.Throw(1)), [catch("java.lang.Throwable", A)])],
        {"a"},
    ),
    "resources close before the handler, and only those that were opened": (
        [ast.Try(1, [declare(A), declare(FAIL)], block(B), [catch("java.lang.Throwable", C)])],
        {"a close c", "a fail b close close"},
    ),
    "a monitor is left on an exception": ([ast.Synchronized(1, A, block(FAIL))], {"a unlock !", "a fail unlock"}),
    "a guard ends only after its declaration": (
        [ast.If(1, A, RETURN), GUARD, ast.Return(1, B)],
        {"a", "a b destroy"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_paths_are_those_of_the_language(name):
    statements, expected = CASES[name]
    assert paths(*statements) == expected


def test_the_graph_grows_no_faster_than_nested_finally_blocks():
    def size(depth):
        inner = block(A)
        for _ in range(depth):
            inner = block(ast.Try(1, [], block(FAIL, ast.If(1, A, RETURN)), final=inner))
        return len(steps_of(build_graph(inner)))

    assert size(16) - size(12) == size(12) - size(8)
