"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997), which scikit-learn lacks."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import softmax, xlogy
from sklearn.base import BaseEstimator, ClassifierMixin

from predictor.tables.cells import Floats

_MOST_BINS = 4
_ROWS_PER_BIN = 15


class TreeAugmentedNaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A Bayesian network in which each feature, cut at its quantiles, depends on the class and on one other feature."""

    def fit(self, x: Floats, y: Floats) -> "TreeAugmentedNaiveBayes":
        """Learns the bins, the tree of dependencies and the conditional probabilities from training rows."""
        self.classes_, labels = np.unique(y, return_inverse=True)
        rows, width = x.shape
        bins = int(np.clip(rows // _ROWS_PER_BIN, 2, _MOST_BINS))
        self.cuts_ = [_cuts(column, bins) for column in x.T]
        indicators = np.eye(bins)[self._binned(x)].reshape(rows, -1)
        # counts[class, i, a, j, b]: the rows of a class with feature i in bin a and feature j in bin b
        by_class = (indicators[labels == label] for label in range(len(self.classes_)))
        counts = np.stack([each.T @ each for each in by_class]).reshape(-1, width, bins, width, bins)
        self.parents_ = _strongest_tree(counts)
        self.log_prior_ = np.log(np.bincount(labels) / rows)
        self.log_tables_ = []  # for each feature: by class, the parent's bin and its own
        for own, parent in enumerate(self.parents_):
            if parent < 0:
                table = counts[:, own, :, own].sum(axis=1, keepdims=True)
            else:
                table = counts[:, parent, : len(self.cuts_[parent]) + 1, own]
            smoothed = table[:, :, : len(self.cuts_[own]) + 1] + 0.5
            self.log_tables_.append(np.log(smoothed / smoothed.sum(axis=2, keepdims=True)))
        return self

    def predict_log_joint(self, x: Floats) -> Floats:
        """Returns the log of the joint probability of each row with each class."""
        binned = self._binned(x)
        joint = np.tile(self.log_prior_, (len(x), 1))
        for own, (parent, table) in enumerate(zip(self.parents_, self.log_tables_, strict=True)):
            joint += table[:, binned[:, parent] if parent >= 0 else 0, binned[:, own]].T
        return joint

    def predict_proba(self, x: Floats) -> Floats:
        """Returns each row's probability of belonging to each class."""
        return np.asarray(softmax(self.predict_log_joint(x), axis=1))

    def predict(self, x: Floats) -> Floats:
        """Returns each row's most probable class."""
        return np.asarray(self.classes_[self.predict_log_joint(x).argmax(axis=1)])

    def _binned(self, x: Floats) -> NDArray[np.intp]:
        return np.column_stack([np.searchsorted(cuts, column) for cuts, column in zip(self.cuts_, x.T, strict=True)])


def _cuts(column: Floats, bins: int) -> Floats:
    """Returns bin edges near the quantiles, each halfway between two values so that rounding cannot change a bin."""
    values = np.unique(column)
    below = np.searchsorted(values, np.quantile(column, np.arange(1, bins) / bins, method="lower"))
    below = np.unique(np.minimum(below, len(values) - 2)) if len(values) > 1 else below[:0]
    return np.asarray((values[below] + values[below + 1]) / 2)


def _strongest_tree(counts: Floats) -> list[int]:
    """Returns each feature's parent in the tree with the most conditional mutual information. The root's is -1."""
    single = counts[:, :, :, 0].sum(axis=3)
    pair_term = xlogy(counts, counts).sum(axis=(0, 2, 4))
    single_term = xlogy(single, single).sum(axis=(0, 2))
    information = pair_term - single_term[:, None] - single_term[None, :]  # up to a constant and a factor
    distance = np.triu(information.max() - information + 1, k=1)
    _, parents = breadth_first_order(minimum_spanning_tree(distance), 0, directed=False)
    return [max(int(parent), -1) for parent in parents]
