"""The cost-penalized booster against LightGBM, CatBoost, brute force and known values."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import ensemble_lab as lab
from ensemble_lab.datasets import make_ladder

from .support import continuous_table, every_split, into_classes, rows_at_nodes, textbook_gain

PRICES = [1.0, 2.0, 0.5, 3.0, 1.5]


def few_valued(seed):
    X, y, _ = continuous_table(seed, 600)
    return np.round(3 * X), y + X[:, 3] / 3


@pytest.mark.parametrize("kind", ["Regressor", "Classifier"])
def test_a_tradeoff_of_zero_is_the_plain_booster(kind):
    X, y, weights = continuous_table(0, missing=0.1)
    y, shared = into_classes(y, 3), {"n_estimators": 20, "subsample": 0.7, "random_state": 0}
    charges = {"first_use_costs": PRICES, "split_cost": 1, "tradeoff": 0}
    free = getattr(lab, f"CostPenalized{kind}")(PRICES, **charges, **shared).fit(X, y, weights)
    plain = getattr(lab, f"Boosting{kind}")(**shared).fit(X, y, weights)
    method = "predict" if kind == "Regressor" else "predict_proba"
    np.testing.assert_allclose(getattr(free, method)(X), getattr(plain, method)(X), atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("tradeoff", "split_cost"), [(0.01, 0), (0.04, 0), (0.02, 0.3)])
def test_equal_to_lightgbm_on_training_rows(seed, tradeoff, split_cost):
    X, y = few_valued(seed)
    shared = {"n_estimators": 8, "learning_rate": 0.3}
    ours = lab.CostPenalizedRegressor(
        PRICES, tradeoff=tradeoff, split_cost=split_cost, max_depth=None, max_leaf_nodes=8, **shared
    )
    theirs = lightgbm.LGBMRegressor(
        cegb_penalty_feature_lazy=PRICES,
        cegb_tradeoff=tradeoff,
        cegb_penalty_split=split_cost,
        num_leaves=8,
        min_data_in_bin=1,
        min_child_samples=1,
        min_child_weight=0,
        feature_pre_filter=False,
        enable_bundle=False,
        verbose=-1,
        **shared,
    )
    np.testing.assert_allclose(ours.fit(X, y).predict(X), theirs.fit(X, y).predict(X), atol=1e-6)
    assert (lab.prediction_cost(ours, X) == lab.prediction_cost(theirs, X, PRICES)).all()
    assert 0 < lab.prediction_cost(ours, X).mean() < sum(PRICES)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("tradeoff", [0.01, 0.04])
def test_equal_to_catboost_on_training_rows(seed, tradeoff):
    X, y = few_valued(seed)
    shared = {"n_estimators": 8, "learning_rate": 0.3, "max_depth": 6, "reg_lambda": 1}
    ours = lab.CostPenalizedRegressor(PRICES, tradeoff=tradeoff, max_leaf_nodes=8, **shared)
    theirs = catboost.CatBoostRegressor(
        per_object_feature_penalties=PRICES,
        penalties_coefficient=tradeoff,
        max_leaves=8,
        grow_policy="Lossguide",
        score_function="L2",
        random_strength=0,
        bootstrap_type="No",
        boosting_type="Plain",
        leaf_estimation_iterations=1,
        verbose=0,
        allow_writing_files=False,
        **shared,
    )
    np.testing.assert_allclose(ours.fit(X, y).predict(X), theirs.fit(X, y).predict(X), atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("subsample", [1.0, 0.4])
def test_every_split_is_the_best_buy_of_all_open_leaves(seed, subsample):
    """Replays a three-class fit with all the kinds of price, keeping the ledger by hand."""
    X, y, weights = continuous_table(seed, 150)
    X, y = np.round(2 * X), into_classes(y, 3)
    first_use, boosts = [30, 90, 60, 20, 0], [1, 1.3, 0.8, 1, 0]
    costs = lab.FeatureCosts({f"x{i}": p for i, p in enumerate(PRICES)}, {"g": (2, ["x1", "x2"])})
    model = lab.CostPenalizedClassifier(
        costs, tradeoff=0.004, first_use_costs=first_use, split_cost=0.2, feature_weights=boosts
    )
    settings = {"subsample": subsample, "random_state": 0, "n_estimators": 4}
    model.set_params(max_depth=None, max_leaf_nodes=5, **settings).fit(X, y, weights)
    assert sum(tree.n_leaves - 1 for tree in model.trees_) > 10

    paid, used = np.zeros(X.shape, bool), set()
    lots = np.random.default_rng(model._draw_seed())
    prior = np.tile(np.bincount(y, weights) / weights.sum(), (150, 1))
    for stage, p in enumerate([prior, *model.staged_predict_proba(X)][:-1]):
        w = weights * (lots.random(150) <= subsample)
        for k, tree in enumerate(model.trees_[3 * stage : 3 * stage + 3]):
            g, h = (w * ((y == k) - p[:, k]))[:, None], w * 2 * p[:, k] * (1 - p[:, k])
            reached, leaves = rows_at_nodes(tree, X), {0}
            # Children are numbered in the order of their splits. None stands for stopping.
            for node in [*tree.parent[1::2], None]:
                offers = {(None, None): 0}
                for leaf, f in np.ndindex(len(tree.nodes), 5):
                    rows = reached[leaf] & (w > 0)
                    bill = w[rows] @ (0.2 + PRICES[f] * ~paid[rows, f]) + first_use[f] * (
                        f not in used
                    )
                    bill += 2 * (f in (1, 2)) * w[rows] @ ~paid[rows, 1:3].any(axis=1)
                    if leaf in leaves and len(leaves) < 5:
                        cuts = every_split(X[rows, f], False)
                        gain = max((textbook_gain(c, g[rows], h[rows], 1) for c in cuts), default=0)
                        offers[leaf, f] = gain * boosts[f] - 0.004 * bill
                feature = None if node is None else tree.feature[node]
                assert offers[node, feature] == pytest.approx(max(offers.values()))
                if node is not None:
                    paid[reached[node], feature] = True
                    used.add(feature)
                    leaves ^= {node, tree.left[node], tree.right[node]}


@pytest.mark.parametrize("n_classes", [2, 3])
def test_training_and_early_stopping_see_the_scores_that_the_stopping_rule_gives(n_classes):
    X, y, _ = continuous_table(0)
    y = into_classes(y, n_classes)
    model = lab.CostPenalizedClassifier(PRICES, tradeoff=0.002, confidence=0.7, learning_rate=0.5)
    stages = list(
        model.set_params(n_estimators=6).fit(X, y, X_val=X, y_val=y).staged_predict_proba(X)
    )
    assert model.validation_loss_ == pytest.approx([log_loss(y, p) for p in stages])
    p = stages[-2][:, -1]
    hessian = (1 if n_classes == 2 else 2) * p * (1 - p)
    newton_step = ((y == n_classes - 1) - p).sum() / (hessian.sum() + 1)
    assert model.trees_[-1].value[0, 0] == pytest.approx(0.5 * newton_step)


def test_rows_that_are_sure_do_not_count_against_a_dear_feature():
    X = pd.DataFrame({"cheap": np.repeat([0, 1], [180, 20]), "dear": np.tile([0, 1], 100)})
    y = X.cheap & X.dear
    model = lab.CostPenalizedClassifier([0, 1], tradeoff=0.2, max_depth=1, learning_rate=0.5)
    assert not lab.prediction_cost(model.fit(X, y), X).any()  # a stump would charge all 200
    model.set_params(confidence=0.97).fit(X, y)
    assert lab.prediction_cost(model, X).tolist() == X.cheap.tolist()
    assert model.score(X, y) == 1


def test_a_closed_leaf_reopens_once_another_has_paid_the_first_use_price():
    X = pd.DataFrame({"side": np.repeat([0, 1], 20), "dear": np.tile([0, 1], 20)})
    y = 100 * X.side + np.where(X.side, 10, 1) * X.dear  # gains of 500 and 5
    model = lab.CostPenalizedRegressor(first_use_costs={"dear": 50}, n_estimators=1)
    assert model.fit(X, y).trees_[0].n_leaves == 4
    assert model.set_params(first_use_costs={"dear": 501}).fit(X, y).trees_[0].n_leaves == 2


# A bin that straddles 0.5 sends a few rows astray, and only a higher tradeoff leaves them be.
@pytest.mark.parametrize(("max_bins", "tradeoff"), [(None, 0.001), (None, 0.03), (255, 0.1)])
def test_the_ladder_is_climbed_at_the_least_possible_cost(max_bins, tradeoff):
    (X, y), (X_new, y_new) = make_ladder(), make_ladder(random_state=1)
    prices = 1.3 ** np.arange(4)
    model = lab.CostPenalizedRegressor(
        prices, tradeoff=tradeoff, max_bins=max_bins, n_estimators=10, learning_rate=0.5
    )
    least = prices.cumsum()[[0, 1, 2, 2]].mean()
    assert round(least, 2) == 2.82
    assert lab.prediction_cost(model.fit(X, y), X_new).mean() == pytest.approx(least, abs=0.01)
    assert (model.predict(X_new).round() == y_new).mean() >= 0.995
