"""Prints the tables of docs/evidence/agreement.md. The table `javac` needs a JDK, 17 or later, on the PATH.

python -m tools.evidence.agreement CLONES
"""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from tools import projects
from tools.evidence.page import Section, markdown_table, print_page
from tools.projects import JDK_SOURCE, RELEASES, Release
from tools.scoring.cpp_agreement import found_without_build
from tools.scoring.java_agreement import agreement_with_javac, agreement_with_understand
from tools.workspace import Clone, DataFile, Workspace

LIBRARIES = [
    projects.COMMONS_LANG.at("rel/commons-lang-3.14.0"),
    projects.COMMONS_NET.at("rel/commons-net-3.10.0"),
    projects.JSOUP.at("jsoup-1.16.1"),
]
JSR305 = DataFile("jsr305.jar", "com.google.code.findbugs:jsr305, whose annotations jsoup needs", "jsoup")
JDK_MODULES = ["java.base", "java.desktop", "java.xml", "jdk.compiler", "jdk.jshell"]
UNDERSTAND_RELEASES = {
    column: [release for release in RELEASES if release.name in names]
    for column, names in {
        "Fitted on": ("activemq-5.0.0", "groovy-1_5_7", "jruby-1.1"),
        "Later releases": ("activemq-5.8.0", "groovy-1_6_BETA_2", "jruby-1.7.0.preview1"),
    }.items()
}
CMAKE_BUILDS = {
    clone: DataFile(
        f"builds/{clone.project}/compile_commands.json",
        f"what `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` writes for CLONES/{clone.project}, checked out at "
        f"{clone.revision}",
        clone.project,
    )
    for clone in (projects.LEVELDB.at("1.23"), projects.YAML_CPP)
}
QT_PROJECTS = {
    clone: DataFile("qt5", "a link to the folder of Qt 5.15's headers (Debian's qtbase5-dev)", clone.project)
    for clone in (projects.QT_DOCKING, Clone("variar/klogg", "25c7de6d"))
}


def javac_table(workspace: Workspace) -> str:
    """Returns, for each Java tree, the metric that agrees least often with javac."""

    def library(clone: Clone) -> pd.DataFrame:
        tree = workspace.source_tree(clone, "src/main/java")
        return agreement_with_javac(tree, [f"--class-path={workspace.path(JSR305)}"])

    def jdk_module(name: str) -> pd.DataFrame:
        tree = workspace.path(JDK_SOURCE) / name
        return agreement_with_javac(tree, [f"--patch-module={name}={tree}"])

    trees = {clone.project: partial(library, clone) for clone in LIBRARIES if workspace.includes(clone.project)}
    trees |= {name: partial(jdk_module, name) for name in JDK_MODULES if workspace.includes(JDK_SOURCE.project)}
    rows = []
    for name, measure in trees.items():
        counts = workspace.saved(f"javac/{name}", measure).set_index("metric")
        shares = counts["agree"] / counts["compared"]
        lowest = f"{shares.min():.2%} (`{shares.idxmin()}`)" if shares.min() < 1 else "100%"
        rows.append({"Tree": name, "Classes": counts["rows"].iloc[0], "Lowest of the 29 metrics": lowest})
    return markdown_table(pd.DataFrame(rows))


def understand_table(workspace: Workspace) -> str:
    """Returns the share of files in which each metric agrees with SciTools Understand."""

    def counts(release: Release) -> pd.DataFrame:
        clone, table = workspace.path(release.clone), workspace.path(release.table)
        measure = partial(agreement_with_understand, clone, release.clone.revision, table)
        return workspace.saved(f"understand/{release.name}", measure)

    columns = {}
    for name, releases in UNDERSTAND_RELEASES.items():
        chosen = [release for release in releases if workspace.includes(release.clone.project)]
        totals = pd.concat(map(counts, chosen)).groupby("metric").sum()
        columns[f"{name}, {totals['rows'].max():,} files"] = (totals["agree"] / totals["compared"]).map("{:.1%}".format)
    return markdown_table(pd.DataFrame(columns).reset_index(names="Metric"))


def cpp_table(workspace: Workspace) -> str:
    """Returns how much of what a run with the build's flags or libraries finds is also found without them."""

    def with_cmake(clone: Clone, hide_headers: bool) -> pd.DataFrame:
        return found_without_build(workspace.path(clone), workspace.path(CMAKE_BUILDS[clone]), [], hide_headers)

    def with_qt(clone: Clone) -> pd.DataFrame:
        qt = workspace.path(QT_PROJECTS[clone])
        folders: list[Path] = [qt, *sorted(qt.glob("Qt*"))]
        return found_without_build(workspace.source_tree(clone, "src"), None, folders, hide_system_headers=False)

    runs = {}
    for clone in (each for each in CMAKE_BUILDS if workspace.includes(each.project)):
        runs[clone.project] = partial(with_cmake, clone, False)
        runs[f"{clone.project} with no system headers"] = partial(with_cmake, clone, True)
    runs |= {clone.project: partial(with_qt, clone) for clone in QT_PROJECTS if workspace.includes(clone.project)}
    tables = {name: workspace.saved(f"cpp-build/{name}", measure) for name, measure in runs.items()}
    return markdown_table(pd.concat(tables, names=["Tree"]).reset_index("Tree"))


_RELEASES = [release for releases in UNDERSTAND_RELEASES.values() for release in releases]
SECTIONS: Mapping[str, Section] = {
    "javac": Section([*LIBRARIES, JSR305, JDK_SOURCE], javac_table),
    "understand": Section([*(each.clone for each in _RELEASES), *(each.table for each in _RELEASES)], understand_table),
    "cpp": Section([*CMAKE_BUILDS, *CMAKE_BUILDS.values(), *QT_PROJECTS, *QT_PROJECTS.values()], cpp_table),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
