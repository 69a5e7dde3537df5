import dataclasses

import pytest

from extractor.bodies import syntax as ast

KINDS = [each for each in vars(ast).values() if isinstance(each, type) and issubclass(each, ast.Node)]
NAMES = {each.__name__ for each in KINDS}


@pytest.mark.parametrize("kind", KINDS)
def test_children_are_all_the_fields_that_are_declared_to_hold_nodes(kind):
    values, parts = {}, []
    for field in dataclasses.fields(kind):
        is_list = field.type.startswith("Sequence[")
        values[field.name] = None
        if NAMES.intersection(field.type.removeprefix("Sequence[").removesuffix("]").split(" | ")):
            parts.append(part := ast.Constant(1, field.name))
            values[field.name] = [part] if is_list else part
    assert ast.children(kind(**values)) == parts
