"""The fitted parameters that a model file holds, and the arithmetic that turns them into scores.

Nothing here calls a learning library, so upgrading one cannot change a stored model's scores. Every estimator takes a
matrix `x` with a row for each item and a column for each feature.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

from predictor.tables.cells import Floats

Link = Literal["logistic", "log", "count"]

_LARGEST_EXPONENT = 500  # so that sums of scores stay finite
_COUNT_SHARPNESS = 10  # smoothing changes a predicted count only within about 0.3 of zero


def logistic(margin: Floats) -> Floats:
    """Converts log-odds to probabilities (the sigmoid function), without overflow."""
    return np.exp(-np.logaddexp(0, -margin))


def _odds_score(log_odds: Floats, features: int) -> Floats:
    """Converts log-odds to a score, damped by the number of features.

    Bayes' rule counts correlated metrics many times over, and would otherwise round most scores to 0 or 1.
    """
    return logistic(log_odds / max(features, 1))


class Linear(Struct, tag="linear", tag_field="kind"):
    """A linear model: a weighted sum of the features, which `link` turns into a probability or a count."""

    intercept: float
    weights: list[float]
    link: Link = "logistic"

    def scores(self, x: Floats) -> Floats:
        """Returns each row's predicted probability or number of faults."""
        margin = self.intercept + self.parts(x).sum(axis=1)
        if self.link == "logistic":
            return logistic(margin)
        if self.link == "log":
            return np.asarray(np.exp(np.minimum(margin, _LARGEST_EXPONENT)))
        # A count is never negative, and clipping it would tie all the rows below zero.
        return np.asarray(np.logaddexp(0, _COUNT_SHARPNESS * margin) / _COUNT_SHARPNESS)

    def parts(self, x: Floats) -> Floats:
        """Returns each feature's contribution to each row's weighted sum."""
        return np.asarray(x * np.array(self.weights))

    def is_valid_for(self, features: int) -> bool:
        """Returns whether the parameters are valid for this number of features."""
        return len(self.weights) == features


class Tree(Struct):
    """A decision tree, as lists indexed by node, with the root at 0. Values up to the threshold go left."""

    feature: list[int]  # -1 at a leaf
    threshold: list[float]
    left: list[int]
    right: list[int]
    value: list[float]  # the mean outcome of the training rows that reached the node

    def walk(self, x: Floats, parts: Floats) -> Floats:
        """Sends each row of `x` down the tree, and returns the value of the leaf that it reaches.

        It also updates `parts` in place: each split adds its change in the predicted value to its feature's column.
        """
        feature, threshold, value = np.array(self.feature), np.array(self.threshold), np.array(self.value)
        left, right = np.array(self.left), np.array(self.right)
        node = np.zeros(len(x), dtype=int)
        while len(rows := np.flatnonzero(feature[node] >= 0)):
            here = node[rows]
            goes_left = x[rows, feature[here]].astype(np.float32) <= threshold[here]  # trees are grown on float32
            node[rows] = np.where(goes_left, left[here], right[here])
            parts[rows, feature[here]] += value[node[rows]] - value[here]
        return value[node]

    def is_valid_for(self, features: int) -> bool:
        """Returns whether the tree is well formed and splits only on the first `features` columns."""
        nodes = len(self.feature)
        return (
            0 < nodes == len(self.threshold) == len(self.left) == len(self.right) == len(self.value)
            and min(self.value) >= 0
            and all(  # a child comes after its parent, so that every walk ends
                feature < features and at < self.left[at] < nodes and at < self.right[at] < nodes
                for at, feature in enumerate(self.feature)
                if feature >= 0
            )
        )


class Forest(Struct, tag="forest", tag_field="kind"):
    """A random forest, or a single decision tree: the score is the mean of the trees' predictions."""

    trees: list[Tree]

    def scores(self, x: Floats) -> Floats:
        """Returns the mean of the trees' predictions for each row."""
        parts = np.zeros_like(x)
        return np.asarray(np.mean([tree.walk(x, parts) for tree in self.trees], axis=0))

    def parts(self, x: Floats) -> Floats:
        """Returns each feature's contribution to each row's score, averaged over the trees."""
        parts = np.zeros_like(x)
        for tree in self.trees:
            tree.walk(x, parts)
        return parts / len(self.trees)

    def is_valid_for(self, features: int) -> bool:
        """Returns whether there are trees, and all are valid for this number of features."""
        return bool(self.trees) and all(tree.is_valid_for(features) for tree in self.trees)


class NaiveBayes(Struct, tag="naive-bayes", tag_field="kind"):
    """A Gaussian naive Bayes classifier: each feature's mean and variance in the clean rows, then in the faulty."""

    prior_log_odds: float
    means: tuple[list[float], list[float]]
    variances: tuple[list[float], list[float]]

    def scores(self, x: Floats) -> Floats:
        """Returns a score from 0 to 1 for each row. It ranks the rows, but is not a calibrated probability."""
        return _odds_score(self.prior_log_odds + self.parts(x).sum(axis=1), x.shape[1])

    def parts(self, x: Floats) -> Floats:
        """Returns each feature's contribution to each row's log-odds of being faulty."""
        clean, faulty = (
            -(np.log(variance) + (x - mean) ** 2 / variance) / 2
            for mean, variance in zip(np.array(self.means), np.array(self.variances), strict=True)
        )
        return np.asarray(faulty - clean)

    def is_valid_for(self, features: int) -> bool:
        """Returns whether the parameters are valid for this number of features."""
        sized = all(len(each) == features for each in (*self.means, *self.variances))
        return sized and all(variance > 0 for each in self.variances for variance in each)


class NetworkNode(Struct):
    """One feature of a Bayesian network: its bins, its parent feature, and the log-odds of a fault for each bin."""

    cuts: list[float]  # a value's bin is the number of cuts below it
    parent: int  # the position of the feature that it depends on, or -1
    log_odds: list[list[float]]  # by the parent's bin, then by this feature's


class BayesNetwork(Struct, tag="bayes-network", tag_field="kind"):
    """A fitted tree-augmented naive Bayes classifier, with a node for each feature."""

    prior_log_odds: float
    nodes: list[NetworkNode]

    def scores(self, x: Floats) -> Floats:
        """Returns a score from 0 to 1 for each row. It ranks the rows, but is not a calibrated probability."""
        return _odds_score(self.prior_log_odds + self.parts(x).sum(axis=1), x.shape[1])

    def parts(self, x: Floats) -> Floats:
        """Returns each feature's contribution to each row's log-odds of being faulty."""
        bins = [np.searchsorted(node.cuts, column) for node, column in zip(self.nodes, x.T, strict=True)]
        return np.column_stack(
            [
                np.array(node.log_odds)[bins[node.parent] if node.parent >= 0 else 0, own]
                for node, own in zip(self.nodes, bins, strict=True)
            ]
        )

    def is_valid_for(self, features: int) -> bool:
        """Returns whether the parameters are valid for this number of features."""
        return len(self.nodes) == features and all(
            node.parent < features
            and len(node.log_odds) == (len(self.nodes[node.parent].cuts) + 1 if node.parent >= 0 else 1)
            and all(len(row) == len(node.cuts) + 1 for row in node.log_odds)
            for node in self.nodes
        )


Estimator = Linear | Forest | NaiveBayes | BayesNetwork
