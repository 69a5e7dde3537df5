"""The metrics that each bundled model uses, and the words that describe it.

The models for all faults use no metric that needs bound names, so that a ranking is quick.
"""

from predictor.targets import ANY, MANDELBUG, Target

_SIZE = ["SLOC", "HalsteadVocabulary"]
FILE_MODELS = {
    ANY.without_history: [*_SIZE, "MaxNesting"],
    ANY.with_history: [
        *_SIZE,
        "MaxNesting",
        "RecentWeeks",
        "RecentChurn",
        "RecentFixes",
        "NamedWeeks",
        "FolderFixes",
    ],
}

# These share one weight: a few hundred Mandelbugs are too few to tell them apart.
FILE_CONSTRUCTS = [
    *("CountSynchronizedBlocks", "CountSynchronizedMethods", "CountLockCalls", "CountWaitNotify", "CountAtomicUses"),
    *("ClassThread", "ImportConcurrent", "ImportNet", "LibraryMethodCalls", "CountCatchBlocks"),
    *("CountAsyncCalls", "CountRemoteCalls", "CountWrappedCalls", "ClassTask"),
]
MANDELBUG_HISTORY = ["Commits", "RecentWeeks", "FolderWeeks"]
MANDELBUG_MODELS = {
    MANDELBUG.without_history: ["SLOC", *FILE_CONSTRUCTS],
    MANDELBUG.with_history: ["SLOC", *MANDELBUG_HISTORY, *FILE_CONSTRUCTS],
}

METHOD_CODE = ["SLOC", "CountCalledNames", "MaxNesting", "CountAlike", "CountAlikeInFile"]
# The models of Mandelbugs bind names to find their constructs, so they count the bound calls.
METHOD_BOUND_CODE = ["SLOC", "CountOutput", "HalsteadDistinctOperands", "MaxNesting", "CountAlike", "CountAlikeInFile"]
METHOD_HISTORY = ["CommitShare", "FixShare", "Newness", "FileCommitDensity", "FileFixDensity", "FolderFixDensity"]
# Carrozza's metrics that a method has, and those for the constructs that came after their paper.
METHOD_CONSTRUCTS = [
    *("CountSynchronizedMethods", "CountSynchronizedBlocks", "CountCatchBlocks", "LibraryMethodCalls"),
    *("CountLockCalls", "CountWaitNotify", "CountAtomicUses", "CountAsyncCalls", "CountNioCalls", "CountSleepCalls"),
]


def describe(target: Target, rows: str, has_history: bool) -> str:
    """Returns the description of a bundled model, which a ranking's summary shows after "Model:"."""
    return f"the bundled model for {target.faults} in {rows}, using code {'and history' if has_history else 'only'}"
