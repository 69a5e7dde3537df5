"""The public projects and data that the figures are measured on, and where each comes from."""

import csv
from pathlib import Path
from typing import NamedTuple

from tools.workspace import Clone, DataFile

DATA = Path(__file__).with_name("data")

ACTIVEMQ = Clone("apache/activemq", "c3580e79d2")
BRPC = Clone("apache/brpc", "71871ee9")
COMMONS_LANG = Clone("apache/commons-lang")
COMMONS_NET = Clone("apache/commons-net")
GROOVY = Clone("apache/groovy")
JEROMQ = Clone("zeromq/jeromq", "f540268c8")
PAHO = Clone("eclipse/paho.mqtt.java", "9c742c1d8")
MUDUO = Clone("chenshuo/muduo", "f1fc77e0c")
JRUBY = Clone("jruby/jruby")
JSOUP = Clone("jhy/jsoup")
LEVELDB = Clone("google/leveldb", "78a352f")
LIBZMQ = Clone("zeromq/libzmq", "6b708e4a")
QT_DOCKING = Clone("githubuser0xFFFF/Qt-Advanced-Docking-System", "1c4d855")
ROCKSDB = Clone("facebook/rocksdb", "1dfa729793")
SIGNAL_SERVER = Clone("signalapp/Signal-Server", "218a1cd75")
YAML_CPP = Clone("jbeder/yaml-cpp", "c3f8112")
ZOOKEEPER = Clone("apache/zookeeper", "53a78e36f")

JDK_SOURCE = DataFile("jdk17", "the src.zip of JDK 17, unpacked (Debian's openjdk-17-source)", "jdk17")
JIRA_EXPORTS = {
    clone.project: DataFile(
        f"reports/jira-{clone.project}.csv",
        "the project's Jira bugs to the end of 2018, from the GitHub repository "
        "SPEAR-SE/LogInBugReportsEmpirical_Data, with the columns key, type, status, resolution, created, resolved, "
        "components, summary and description",
        clone.project,
    )
    for clone in (ZOOKEEPER, ACTIVEMQ)
}


class Release(NamedTuple):
    """A release whose files Yatish et al. (ICSE 2019) measured with Understand and labelled from Jira."""

    name: str
    clone: Clone

    @property
    def table(self) -> DataFile:
        """Returns the published table of this release."""
        source = "a table of Yatish et al., from the GitHub repository awsm-research/Rnalytica"
        return DataFile(f"releases/{self.name}.csv", source, self.clone.project)


RELEASES = [
    Release("activemq-5.0.0", ACTIVEMQ.at("38fcc0ce01")),
    Release("activemq-5.1.0", ACTIVEMQ.at("activemq-5.1.0")),
    Release("activemq-5.2.0", ACTIVEMQ.at("activemq-5.2.0")),
    Release("activemq-5.3.0", ACTIVEMQ.at("activemq-5.3.0")),
    Release("activemq-5.8.0", ACTIVEMQ.at("d0a6416844")),
    Release("groovy-1_5_7", GROOVY.at("b3231ccae6")),
    Release("groovy-1_6_BETA_1", GROOVY.at("GROOVY_1_6_BETA_1")),
    Release("groovy-1_6_BETA_2", GROOVY.at("dc2f8c345b")),
    Release("jruby-1.1", JRUBY.at("39e7f4ec49")),
    Release("jruby-1.4.0", JRUBY.at("1.4.0")),
    Release("jruby-1.5.0", JRUBY.at("1.5.0")),
    Release("jruby-1.7.0.preview1", JRUBY.at("00c8c983d1")),
]


class LabelledCommit(NamedTuple):
    """A snapshot of a project: a commit whose lines are labelled with the fixes of the next year."""

    name: str  # PROJECT-YEAR
    clone: Clone
    paths: str  # a regular expression for the files that count
    jira: DataFile | None  # None if fixes are recognised by their commits' subjects


def _read_snapshots(name: str) -> list[LabelledCommit]:
    with (DATA / name).open(encoding="utf-8", newline="") as stream:
        rows = [(row, Clone(row["repo"], row["commit"])) for row in csv.DictReader(stream)]
    return [
        LabelledCommit(
            row["name"], clone, row["paths"], JIRA_EXPORTS[clone.project] if row["fixes"] == "Jira" else None
        )
        for row, clone in rows
    ]


TEST_SNAPSHOTS = _read_snapshots("plan_snapshots.csv")
TRAINING_SNAPSHOTS = _read_snapshots("method_snapshots.csv")
