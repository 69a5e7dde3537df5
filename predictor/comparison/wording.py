"""The sentences that tell a user the result of a comparison."""

from collections.abc import Mapping, Sequence

from predictor.comparison.folds import SIZE_ALONE, Candidate
from predictor.comparison.size_baseline import LARGEST_FIRST, SMALLEST_FIRST
from predictor.comparison.verdicts import ONE_SIDED_ALPHA, ComparisonVerdict, Folds
from predictor.evaluation.significance import p_text
from predictor.evaluation.verdicts import rarer_class_name
from predictor.tables.datasets import Dataset

MEASURE_NAMES = {"F": "class-weighted F", "AUC": "ROC area", "pearson": "Pearson's r"}


def conclusion(
    verdict: ComparisonVerdict,
    folds: Folds,
    data: Dataset,
    flag_nothing: Mapping[str, float],
    size_best_by: Mapping[str, str],
) -> str:
    """Returns the sentences that say which predictor beats size alone, or why none was shown to."""
    rival, areas = "size alone" if data.size else "chance", folds["AUC"]
    if verdict.winner:
        return _winner_sentences(verdict, folds, data, flag_nothing)
    if verdict.outcome == "too few rows":
        still = ""
        if best := verdict.beats_chance:
            still = (
                f" Still, {describe_candidate(best)} does far better than chance (ROC area {areas[best].mean():.3f})."
            )
        return (
            f"Too few {rarer_class_name(data)} to tell whether any predictor beats {rival}: "
            f"{data.faulty.sum():,} of the {len(data.faults):,} {data.unit} are faulty. "
            f"Add releases, or compare at a finer level.{still}"
        )
    advice = ""
    if data.size:
        use = size_best_by["AUC"]
        how = f"{data.size}, {use}" if use in (LARGEST_FIRST, SMALLEST_FIRST) else f"{use} on {data.size}"
        advice = f", so rank by {how}" if verdict.size_predicts else ", and size itself is no better than chance"
        advice += f" (ROC area {areas[SIZE_ALONE].mean():.3f})"
    leader = max(areas, key=lambda each: areas[each].mean())
    doubt = f" The lead of {describe_candidate(leader)}, at {areas[leader].mean():.3f}, may be chance." * (
        leader != SIZE_ALONE
    )
    return f"No winner: no predictor is significantly better than {rival}{advice}.{doubt}"


def size_baseline_note(best_by: Mapping[str, str], measures: Sequence[str]) -> str:
    """Returns a note that says which size-only predictor was the baseline for each measure."""
    uses = ", and ".join(f"{best_by[measure]} for {MEASURE_NAMES[measure]}" for measure in measures)
    return (
        f"The baseline, size alone, is the best of sorting by size and of each algorithm fitted to size only: {uses}."
    )


def describe_candidate(candidate: Candidate) -> str:
    """Returns a candidate's name for use in a sentence, such as "svm on all the traditional metrics"."""
    selected = "a stepwise selection of" if candidate.selection == "stepwise" else "all"
    return f"{candidate.algorithm} on {selected} the {candidate.metric_set} metrics"


def _winner_sentences(
    verdict: ComparisonVerdict, folds: Folds, data: Dataset, flag_nothing: Mapping[str, float]
) -> str:
    winner, values, measure = verdict.winner, folds[verdict.measure], MEASURE_NAMES[verdict.measure]
    assert winner and verdict.p is not None
    against = f" against {values[SIZE_ALONE].mean():.3f}" if data.size else ""
    floor = f", where flagging nothing gets {flag_nothing['F']:.3f}" if verdict.measure == "F" else ""
    peers = f"; {verdict.peers} more are not significantly worse" if verdict.peers else ""
    sentences = [
        f"{describe_candidate(winner)} beats {'size alone' if data.size else 'chance'}: "
        f"{measure} {values[winner].mean():.3f}{against} (corrected p {p_text(verdict.p)}){floor}{peers}."
    ]
    if flag_nothing:
        found, right = (folds[name][winner].mean() for name in ("recall_faulty", "precision_faulty"))
        sentences.append(
            f"This predictor flags {found:.0%} of the faulty {data.unit}, and {right:.0%} of those that it "
            "flags are faulty."
            if found
            else f"This predictor flags none of the faulty {data.unit}, so use it only to rank them."
        )
    if verdict.proposed:
        extended, traditional, p = verdict.proposed
        verb = "add" if p < ONE_SIDED_ALPHA else "are not shown to add"
        sentences.append(
            f"The metrics of concurrency, I/O and exceptions {verb} "
            f"to the others: at best, {measure} {extended:.3f} against {traditional:.3f} (corrected p {p_text(p)})."
        )
    return " ".join(sentences)
