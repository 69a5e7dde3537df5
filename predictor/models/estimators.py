"""Fitted parameters as a model file holds them, and the arithmetic that turns them into scores.

Nothing here calls a learning library, so an upgrade of one cannot change a stored model's scores. Each estimator gives
a score for each row, and each feature's part in it, from a matrix with a column for each feature.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

from predictor.tables.cells import Floats

Link = Literal["logistic", "log", "count"]

_LARGEST_EXPONENT = 500  # so that sums of scores stay finite
_COUNT_SHARPNESS = 10  # bends a predicted count only within about 0.3 of zero


def logistic(margin: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -margin))


def _odds_score(log_odds: Floats, features: int) -> Floats:
    """Bayes' rule counts correlated metrics many times over, and would round most scores to 0 or 1: damp it."""
    return logistic(log_odds / max(features, 1))


class Linear(Struct, tag="linear", tag_field="kind"):
    intercept: float
    weights: list[float]
    link: Link = "logistic"

    def scores(self, x: Floats) -> Floats:
        margin = self.intercept + self.parts(x).sum(axis=1)
        if self.link == "logistic":
            return logistic(margin)
        if self.link == "log":
            return np.asarray(np.exp(np.minimum(margin, _LARGEST_EXPONENT)))
        # A count is never negative, and clipping it would tie all the rows below zero.
        return np.asarray(np.logaddexp(0, _COUNT_SHARPNESS * margin) / _COUNT_SHARPNESS)

    def parts(self, x: Floats) -> Floats:
        return np.asarray(x * np.array(self.weights))

    def suits(self, features: int) -> bool:
        return len(self.weights) == features


class Tree(Struct):
    """Nodes by number, from the root at 0. A row goes left when its feature is at most the threshold."""

    feature: list[int]  # -1 at a leaf
    threshold: list[float]
    left: list[int]
    right: list[int]
    value: list[float]  # the mean outcome of the training rows that reached the node

    def walk(self, x: Floats, parts: Floats) -> Floats:
        """Each row's leaf value. Every step's change of value is added to the part of the feature that it tested."""
        feature, threshold, value = np.array(self.feature), np.array(self.threshold), np.array(self.value)
        left, right = np.array(self.left), np.array(self.right)
        node = np.zeros(len(x), dtype=int)
        while len(rows := np.flatnonzero(feature[node] >= 0)):
            here = node[rows]
            goes_left = x[rows, feature[here]].astype(np.float32) <= threshold[here]  # trees are grown on float32
            node[rows] = np.where(goes_left, left[here], right[here])
            parts[rows, feature[here]] += value[node[rows]] - value[here]
        return value[node]

    def suits(self, features: int) -> bool:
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
    trees: list[Tree]

    def scores(self, x: Floats) -> Floats:
        parts = np.zeros_like(x)
        return np.asarray(np.mean([tree.walk(x, parts) for tree in self.trees], axis=0))

    def parts(self, x: Floats) -> Floats:
        parts = np.zeros_like(x)
        for tree in self.trees:
            tree.walk(x, parts)
        return parts / len(self.trees)

    def suits(self, features: int) -> bool:
        return bool(self.trees) and all(tree.suits(features) for tree in self.trees)


class NaiveBayes(Struct, tag="naive-bayes", tag_field="kind"):
    """A normal distribution of each feature among the clean rows, and one among the faulty."""

    prior_log_odds: float
    means: tuple[list[float], list[float]]
    variances: tuple[list[float], list[float]]

    def scores(self, x: Floats) -> Floats:
        return _odds_score(self.prior_log_odds + self.parts(x).sum(axis=1), x.shape[1])

    def parts(self, x: Floats) -> Floats:
        clean, faulty = (
            -(np.log(variance) + (x - mean) ** 2 / variance) / 2
            for mean, variance in zip(np.array(self.means), np.array(self.variances), strict=True)
        )
        return np.asarray(faulty - clean)

    def suits(self, features: int) -> bool:
        sized = all(len(each) == features for each in (*self.means, *self.variances))
        return sized and all(variance > 0 for each in self.variances for variance in each)


class NetworkNode(Struct):
    cuts: list[float]  # a value's bin is the number of cuts below it
    parent: int  # another feature, or -1
    log_odds: list[list[float]]  # by the parent's bin, then by this feature's


class BayesNetwork(Struct, tag="bayes-network", tag_field="kind"):
    prior_log_odds: float
    nodes: list[NetworkNode]

    def scores(self, x: Floats) -> Floats:
        return _odds_score(self.prior_log_odds + self.parts(x).sum(axis=1), x.shape[1])

    def parts(self, x: Floats) -> Floats:
        bins = [np.searchsorted(node.cuts, column) for node, column in zip(self.nodes, x.T, strict=True)]
        return np.column_stack(
            [
                np.array(node.log_odds)[bins[node.parent] if node.parent >= 0 else 0, own]
                for node, own in zip(self.nodes, bins, strict=True)
            ]
        )

    def suits(self, features: int) -> bool:
        return len(self.nodes) == features and all(
            node.parent < features
            and len(node.log_odds) == (len(self.nodes[node.parent].cuts) + 1 if node.parent >= 0 else 1)
            and all(len(row) == len(node.cuts) + 1 for row in node.log_odds)
            for node in self.nodes
        )


Estimator = Linear | Forest | NaiveBayes | BayesNetwork
