"""Measuring small C++ trees."""

from extractor.cpp.frontend import extract
from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.facts import UseKind
from extractor.linking.linker import link
from extractor.metrics import table
from extractor.running.run import Run
from tests.support import write_tree


class Measured:
    def __init__(self, folder, sources=None, run=None, **settings):
        write_tree(folder, {"a.cpp": sources} if isinstance(sources, str) else sources or {})
        with open_tree(folder, None, Settings(**settings)) as tree:
            self.extraction = extract(tree, tree.files, run or Run(jobs=1))
        self.files = {file.path: file for file in self.extraction.files}
        self.system = link(zip(tree.files, self.extraction.files, strict=True))
        self.notes = "\n".join(self.extraction.notes)
        self.functions = [each for file in self.extraction.files for each in file.functions]

    def rows(self, level="class"):
        return {row[level]: row for row in table(self.system, level).to_dict("records")}

    def values(self, name, *metrics, level="class"):
        row = self.rows(level)[name]
        return tuple(row[metric] for metric in metrics)

    def function(self, name):
        (found,) = (each for each in self.functions if each.name == name and each.has_body)
        return found

    def uses(self, name, kind=UseKind.CALL):
        """What a function uses, as `owner::member` with the number of places."""
        uses = (use for use in self.function(name).code.uses if use.kind is kind)
        return {"::".join(filter(None, [use.owner, use.member])): len(use.lines) for use in uses}
