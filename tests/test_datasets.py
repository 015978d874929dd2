"""The loaders give what data/README.md says, and the synthetic sets follow their recipes."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.tree import DecisionTreeRegressor

from ensemble_lab import datasets, locations

# Loader: shape of X, name and dtype of y.
TABLES = {
    datasets.load_penguins: ((344, 7), "species", "category"),
    datasets.load_california: ((20_640, 8), "MedHouseVal", "float64"),
    datasets.load_king_county: ((21_613, 19), "price", "int64"),
    datasets.load_bike_sharing: ((17_379, 13), "count", "int64"),
    datasets.load_adult: ((48_842, 14), "income", "category"),
    datasets.load_flights: ((327_346, 9), "arr_delay", "int64"),
    datasets.load_spambase: ((4_597, 57), "spam", "bool"),
    datasets.load_thyroid: ((3_163, 17), "diagnosis", "category"),
    datasets.load_heart: ((297, 13), "disease", "bool"),
}


@pytest.mark.parametrize("load", TABLES)
def test_table_loads_well_typed_from_any_directory(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = load()
    assert (X.shape, y.name, y.dtype.name) == TABLES[load]
    assert y.name not in X and y.notna().all() and y.index.equals(X.index)
    assert X.select_dtypes(exclude=["number", "bool", "category", "datetime"]).empty


def test_penguins_keep_their_gaps():
    X, _ = datasets.load_penguins()
    assert X[["bill_length_mm", "sex"]].isna().sum().tolist() == [2, 11]
    assert X["sex"].cat.categories.tolist() == ["female", "male"]


def test_california_is_unrounded_and_capped():
    X, y = datasets.load_california()
    assert X.loc[0, "AveRooms"] == pytest.approx(880 / 126, rel=1e-14)
    assert (y == 5.00001).sum() == 965


def test_king_county_has_zip_codes_dates_and_areas_that_add_up():
    X, _ = datasets.load_king_county()
    assert len(X["zipcode"].cat.categories) == 70
    assert X["date"].min() == pd.Timestamp("2014-05-02")
    assert (X["sqft_above"] + X["sqft_basement"]).equals(X["sqft_living"])
    assert X["yr_renovated"].notna().sum() == 914


def test_bike_sharing_is_in_time_order_and_grows():
    X, y = datasets.load_bike_sharing()
    assert (X["date"] + pd.to_timedelta(X["hour"], unit="h")).is_monotonic_increasing
    assert y.groupby(X["date"].dt.year).mean().round().to_dict() == {2011: 144, 2012: 235}
    assert set(X["date"].dt.day_name()[X["weekday"] == 0]) == {"Sunday"}


def test_adult_has_gaps_in_three_categories():
    X, y = datasets.load_adult()
    assert X.columns[X.isna().any()].tolist() == ["workclass", "occupation", "native_country"]
    assert (y[:32_561] == ">50K").sum() == 7_841


def test_flight_numbers_are_categories():
    X, y = datasets.load_flights()
    levels = [len(X[name].cat.categories) for name in ("tailnum", "flight", "dest")]
    assert levels == [4_037, 3_835, 104]
    assert round((y > 15).mean(), 3) == 0.237


def test_spambase_keeps_its_names_and_repeats():
    X, y = datasets.load_spambase()
    assert {"char_freq_[", "char_freq_$", "char_freq_#"} <= set(X)
    assert X.join(y).duplicated().sum() == 391


def test_thyroid_cases_are_rare():
    X, y = datasets.load_thyroid()
    assert (y == "hypothyroid").sum() == 151
    assert X["pregnant"].dtype == bool


def test_heart_codes_become_words_and_flags():
    X, y = datasets.load_heart()
    assert X.loc[0, ["sex", "cp", "thal"]].tolist() == ["male", "typical angina", "fixed defect"]
    assert X.select_dtypes("category").columns.tolist() == ["sex", "cp", "restecg", "thal"]
    assert X.select_dtypes("bool").columns.tolist() == ["fbs", "exang"]
    assert y.sum() == 137


@pytest.mark.parametrize(
    ("load", "load_costs", "group", "bill"),
    [
        (datasets.load_heart, datasets.load_heart_costs, "exercise_ecg", 89.30),
        (datasets.load_thyroid, datasets.load_thyroid_costs, "blood_draw", 53.81),
    ],
)
def test_every_feature_has_its_price(load, load_costs, group, bill):
    costs = load_costs()
    assert costs["feature"].tolist() == load()[0].columns.tolist()
    shared = costs[costs["group"] == group]
    assert shared["cost"].sum() + shared["group_cost"].iloc[0] == pytest.approx(bill)


def test_cubic_gives_the_worked_example_of_residual_boosting():
    X, y = datasets.make_cubic()
    first = DecisionTreeRegressor(max_depth=3).fit(X, y).predict(X)
    second = DecisionTreeRegressor(max_depth=5).fit(X, y - first).predict(X)
    followed = [X["x"][48], y[48], first[48], second[48]]
    assert len(X) == 50
    assert followed == pytest.approx([-0.517, -0.393, -0.145, -0.248], abs=5e-4)


def test_wave_is_its_formula_plus_noise():
    X, y = datasets.make_wave()
    x = X["x"]
    assert len(x) == 200 and x.between(0, 10).all()
    # The sd of 200 draws is itself uncertain by 0.75 / sqrt(400), about 0.04.
    assert (y - x * np.sin(x) - np.sin(2 * x)).std() == pytest.approx(0.75, abs=0.1)
    np.testing.assert_array_equal(datasets.make_wave(noise=0)[1], datasets.wave(x))


def test_ladder_marks_each_group_with_its_own_feature():
    X, y = datasets.make_ladder()
    assert y.value_counts().to_dict() == dict.fromkeys(range(4), 2048)
    np.testing.assert_array_equal(X >= 0.5, pd.get_dummies(y))
    assert ((X >= 0) & (X < 1)).all(axis=None)
    assert y.diff().nunique() == 7  # shuffled: any group can follow any other


def test_ladder_refuses_unequal_groups():
    with pytest.raises(ValueError, match="n_samples=10 does not divide into 4"):
        datasets.make_ladder(10)


@pytest.mark.parametrize("make", [datasets.make_cubic, datasets.make_wave, datasets.make_ladder])
def test_one_seed_gives_one_sample(make):
    (X, y), (same_X, same_y) = make(random_state=1), make(random_state=1)
    assert_frame_equal(X, same_X)
    assert_series_equal(y, same_y)
    assert not X.equals(make(random_state=2)[0])


def test_a_wheel_uses_the_folders_inside_the_package(tmp_path, monkeypatch):
    bundled = tmp_path / "ensemble_lab" / "_course" / "data"
    bundled.mkdir(parents=True)
    (tmp_path / "img").mkdir()  # another package's folder in site-packages
    monkeypatch.setattr(locations, "_PACKAGE", tmp_path / "ensemble_lab")
    assert locations.course_folder("data") == bundled
    with pytest.raises(FileNotFoundError, match="no 'img' folder"):
        locations.course_folder("img")
