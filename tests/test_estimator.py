import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from glif_pipeline import FairClassifier, GlifError

SMALL = {"steps": 150, "batch_size": 32, "hidden": 32, "learning_rate": 0.01}
RNG = np.random.default_rng(0)
CLASS = RNG.integers(2, size=400)
Y = np.array(["no", "yes"])[CLASS]
# Column 0 is sensitive, and a shortcut to the class. A swap negates it.
X = RNG.normal(size=(400, 6)) + (2 * CLASS[:, None] - 1) * [1.5, 1, 0, 0, 0, 0]
SWAPPED = X * [-1, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("method", ["clp", "sensei", "sensr", "project"])
def test_a_fair_method_drops_the_shortcut(method):
    def flips(name):
        model = FairClassifier(name, **SMALL).fit(X, Y, counterfactuals=SWAPPED)
        assert model.score(X, Y) > 0.75
        return (model.predict(X) != model.predict(SWAPPED)).mean()

    assert flips(method) < flips("baseline") / 2


def test_scikit_learns_conventions():
    model = FairClassifier("clp", weight=2, **SMALL)
    assert clone(model).get_params() == model.get_params() and model.get_params()["weight"] == 2
    with pytest.raises(NotFittedError):
        model.predict(X)
    search = GridSearchCV(FairClassifier("clp", **SMALL), {"weight": [0, 10]}, cv=2, error_score="raise")
    best = search.fit(X, Y, counterfactuals=SWAPPED).best_estimator_
    assert search.best_params_ == {"weight": 0}  # Accuracy alone prefers the shortcut.
    probabilities = best.predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(1), 1)
    assert (best.classes_[probabilities.argmax(1)] == pickle.loads(pickle.dumps(best)).predict(X)).all()
    assert ((best.decision_function(X) > 0) == (best.predict(X) == "yes")).all()


def test_scikit_learns_own_checks():
    model = FairClassifier("baseline", **SMALL | {"steps": 20, "learning_rate": 0.05})
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert not {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    check_dataframe_column_names_consistency("FairClassifier", model)


def test_reordered_columns_are_refused():
    x, swapped = (pd.DataFrame(values, columns=list("abcdef")) for values in (X, SWAPPED))
    model = FairClassifier("clp", **SMALL | {"steps": 2})
    with pytest.raises(GlifError, match="same order"):
        model.fit(x, Y, counterfactuals=swapped.iloc[:, ::-1])
    with pytest.raises(GlifError, match="same order"):
        model.fit(x, Y, counterfactuals=swapped).predict(x.iloc[:, ::-1])


def test_tensors_equal_arrays_and_are_left_alone():
    x, swapped = torch.tensor(X).float(), torch.tensor(SWAPPED).float()
    from_tensors = FairClassifier("clp", **SMALL).fit(x, torch.tensor(CLASS), counterfactuals=swapped[:, None])
    from_arrays = FairClassifier("clp", **SMALL).fit(X, CLASS, counterfactuals=SWAPPED)
    assert (from_tensors.predict_proba(x) == from_arrays.predict_proba(X)).all()
    assert torch.equal(x, torch.tensor(X).float())


@pytest.mark.parametrize(
    ("model", "swapped", "cause"),
    [
        (FairClassifier("clp"), None, "needs counterfactuals"),
        (FairClassifier("clp"), SWAPPED[:5], "shape"),
        (FairClassifier("clp", wieght=1), SWAPPED, "Did you mean weight"),
        (FairClassifier("clp", steps=0), SWAPPED, "steps is 0"),
        (FairClassifier("glif"), SWAPPED, "transductive"),
        (FairClassifier("blind"), SWAPPED, "texts, not features"),
        (FairClassifier("clp", **SMALL | {"learning_rate": 1e30}), SWAPPED, "not finite"),
    ],
)
def test_mistakes_are_named(model, swapped, cause):
    with pytest.raises(GlifError, match=cause):
        model.fit(X, Y, counterfactuals=swapped)
