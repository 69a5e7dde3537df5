"""Logistic regression with a ridge penalty, from any version of scikit-learn."""

from sklearn.linear_model import LogisticRegression


def ridge_logistic(penalty: float, solver: str = "lbfgs", **settings: object) -> LogisticRegression:
    """Returns an unfitted logistic regression that minimises log loss plus `penalty` / 2 times the squared weights."""
    # Version 1.10 replaces C by its inverse, and chooses a solver if it is given none.
    strength = {"alpha": penalty} if "alpha" in LogisticRegression().get_params() else {"C": 1 / penalty}
    return LogisticRegression(**strength, solver=solver, **settings)
