"""The metrics that each bundled model uses."""

from predictor.targets import ANY, MANDELBUG

_SIZE = ["SLOC", "HalsteadVocabulary"]
FILE_MODELS = {
    ANY.without_history: [*_SIZE, "OCAIC"],
    ANY.with_history: [*_SIZE, "SumCognitive", "RecentWeeks", "RecentChurn", "RecentFixes", "UsedWeeks", "FolderFixes"],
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

METHOD_CODE = ["SLOC", "CountOutput", "HalsteadDistinctOperands", "MaxNesting", "CountAlike", "CountAlikeInFile"]
METHOD_HISTORY = ["CommitShare", "FixShare", "Newness", "FileCommitDensity", "FileFixDensity", "FolderFixDensity"]
# Carrozza's metrics that a method has, and those for the constructs that came after their paper.
METHOD_CONSTRUCTS = [
    *("CountSynchronizedMethods", "CountSynchronizedBlocks", "CountCatchBlocks", "LibraryMethodCalls"),
    *("CountLockCalls", "CountWaitNotify", "CountAtomicUses", "CountAsyncCalls", "CountNioCalls", "CountSleepCalls"),
]
