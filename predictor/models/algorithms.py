"""The learning algorithms, each declared once for both `compare` and `train`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from predictor.models.bayes_network import TreeAugmentedNaiveBayes
from predictor.models.estimators import BayesNetwork, Estimator, Forest, Linear, Link, NaiveBayes, NetworkNode, Tree
from predictor.models.ridge import ridge_logistic
from predictor.models.scaling import limit_outliers, signed_log
from predictor.tables.cells import Floats

Learner = Any  # a scikit-learn estimator, which has no type annotations
SEED = 0
TREES = 100


@dataclass(frozen=True)
class Algorithm:
    """A learning algorithm: how to create its scikit-learn estimator, and how to convert that for a model file."""

    make: Callable[[int, int], Learner]  # takes the numbers of rows and of features
    export: Callable[[Learner], Estimator]  # takes a learner that was fitted to two classes, or to counts
    probability: bool = False


class _OutlierLimiter(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A pipeline step that limits outliers in standardised values. The limit depends on the number of training rows."""

    def fit(self, x: Floats, y: Floats | None = None) -> "_OutlierLimiter":
        """Records the number of training rows."""
        self.rows_ = len(x)
        return self

    def transform(self, x: Floats) -> Floats:
        """Returns the values with their outliers limited."""
        return limit_outliers(x, self.rows_)


def preprocessing_pipeline() -> Pipeline:
    """Returns a new pipeline that imputes missing values, takes logarithms, standardises and limits outliers."""
    return make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        FunctionTransformer(signed_log),
        StandardScaler(),
        _OutlierLimiter(),
    )


def _min_leaf_rows(rows: int) -> int:
    """Returns the fewest rows that a tree's leaf may have. It is never one, so that no training row is stored."""
    return max(2, round(rows**0.5 / 4))


def _forest_settings(rows: int) -> dict[str, object]:
    return {
        "n_estimators": TREES,
        "min_samples_leaf": _min_leaf_rows(rows),
        "max_features": "sqrt",
        "random_state": SEED,
    }


def _export_linear(fitted: Learner, link: Link = "logistic") -> Linear:
    return Linear(float(np.ravel(fitted.intercept_)[0]), np.ravel(fitted.coef_).tolist(), link)


def _export_count(fitted: Learner) -> Linear:
    return _export_linear(fitted, "count")


def _poisson(rows: int, width: int) -> Learner:
    """Returns a Poisson regressor. Code metrics are strongly correlated, so the penalty grows with their number."""
    return PoissonRegressor(alpha=4 * width / rows, max_iter=1000)


def _export_forest(fitted: Learner) -> Forest:
    return Forest([_export_tree(each.tree_) for each in getattr(fitted, "estimators_", [fitted])])


def _export_tree(nodes: Learner) -> Tree:
    is_leaf = nodes.children_left < 0
    return Tree(
        feature=np.where(is_leaf, -1, nodes.feature).tolist(),
        threshold=np.where(is_leaf, 0, nodes.threshold).tolist(),
        left=nodes.children_left.tolist(),
        right=nodes.children_right.tolist(),
        value=nodes.value[:, 0, -1].round(6).tolist(),
    )


def _export_naive_bayes(fitted: Learner) -> NaiveBayes:
    clean, faulty = np.log(fitted.class_prior_)
    return NaiveBayes(float(faulty - clean), tuple(fitted.theta_.tolist()), tuple(fitted.var_.tolist()))


def _export_network(fitted: TreeAugmentedNaiveBayes) -> BayesNetwork:
    nodes = [
        NetworkNode(cuts.tolist(), parent, (table[1] - table[0]).tolist())
        for cuts, parent, table in zip(fitted.cuts_, fitted.parents_, fitted.log_tables_, strict=True)
    ]
    return BayesNetwork(float(fitted.log_prior_[1] - fitted.log_prior_[0]), nodes)


# Support vector machines are linear: any other kernel would store training rows in the model.
CLASSIFIERS = {
    "decision-tree": Algorithm(
        lambda rows, _: DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=_min_leaf_rows(rows), random_state=SEED
        ),
        _export_forest,
    ),
    "svm": Algorithm(lambda *_: LinearSVC(C=0.1, dual=False, tol=1e-3), _export_linear),
    "bayes-net": Algorithm(lambda *_: TreeAugmentedNaiveBayes(), _export_network),
    "naive-bayes": Algorithm(lambda *_: GaussianNB(var_smoothing=0.01), _export_naive_bayes),
    "logistic": Algorithm(lambda _, width: ridge_logistic(width, max_iter=1000), _export_linear, probability=True),
    "random-forest": Algorithm(lambda rows, _: RandomForestClassifier(**_forest_settings(rows)), _export_forest),
}
REGRESSORS = {
    "poisson": Algorithm(_poisson, lambda fitted: _export_linear(fitted, "log")),
    "linear-regression": Algorithm(lambda *_: LinearRegression(), _export_count),
    "regression-tree": Algorithm(
        lambda rows, _: DecisionTreeRegressor(min_samples_leaf=2 * _min_leaf_rows(rows), random_state=SEED),
        _export_forest,
    ),
    "svr": Algorithm(
        lambda *_: LinearSVR(C=0.1, epsilon=0.1, loss="squared_epsilon_insensitive", dual=False), _export_count
    ),
    "regression-forest": Algorithm(lambda rows, _: RandomForestRegressor(**_forest_settings(rows)), _export_forest),
}
ALGORITHMS = CLASSIFIERS | REGRESSORS
