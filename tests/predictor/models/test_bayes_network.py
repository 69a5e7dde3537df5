"""Tree-augmented naive Bayes."""

import numpy as np

from predictor.models.bayes_network import TreeAugmentedNaiveBayes


def test_the_bayesian_network_learns_a_dependence_that_naive_bayes_cannot():
    x = np.random.default_rng(0).integers(0, 2, size=(400, 4)).astype(float)
    y = (x[:, 1] != x[:, 3]).astype(float)
    network = TreeAugmentedNaiveBayes().fit(x[:300], y[:300])
    assert network.parents_[1] == 3 or network.parents_[3] == 1
    assert list(network.predict(x[300:])) == list(y[300:])
