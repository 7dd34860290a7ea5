"""The check, the rules and the two commands."""

import io
import json
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.publish.browsing import check_page, chromium
from tests.publish.toy_notebooks import xcsnb
from tests.study.golden import FROM_LIBRARIES
from xcsbook.own_table import answer, each_rule, second_file
from xcsbook.own_table.check import cross_check
from xcsbook.own_table.effort import choose_effort
from xcsbook.own_table.held_out import cross_validated, on_second_file
from xcsbook.own_table.learning import learn_rules, weighs_classes
from xcsbook.own_table.request import read_request
from xcsnb.data import load_dataset
from xcsnb.data.reader import Table
from xcsnb.data.sampling import halves
from xcsnb.folders import cache_folder
from xcsnb.rules import Conditions, RuleSet
from xcsnb.study.entrants import ADDITIONS, PAPER_SIX

pytestmark = pytest.mark.usefixtures("own_store")


def planted(n_rows, seed=0):
    """Ill exactly when old and a smoker."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(20, 80, n_rows).astype(float),
            "smoker": pd.Categorical(rng.choice(["no", "yes"], n_rows, p=[0.3, 0.7])),
            "noise": rng.random(n_rows),
        }
    )
    return X, pd.Series(np.where((X.age >= 45) & (X.smoker == "yes"), "ill", "well"), name="y")


def rare(n_rows, seed=0):
    """One row in eight is ill, with a chance that rises with x."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((n_rows, 2)).round(3), columns=["x", "noise"])
    return X, pd.Series(np.where(rng.random(n_rows) < X.x**3 / 2, "ill", "well"), name="y")


def analysed(X, y, groups=None):
    table = Table(X, y, np.arange(len(y)), [], groups=groups)
    learnt = learn_rules(X, y, choose_effort(X, "quick"), groups=groups)
    return table, learnt, cross_validated(table, learnt)


def saved(folder, name, X, y):
    X.assign(y=y).to_csv(folder / name, index=False)
    return str(folder / name)


def stored_files():
    return {path: path.stat().st_size for path in cache_folder().rglob("*") if path.is_file()}


def test_the_check_agrees_with_scikit_learn_and_stores_nothing():
    X, y = load_dataset("vehicle")
    effort, before = choose_effort(X)._replace(passes=2), stored_files()
    scores = cross_check(X, y, ["nn", "lc"], effort).scores
    errors = [
        np.mean(cross_val_predict(KNeighborsClassifier(1), X, y, cv=halves(y, 0, number)) != y)
        for number in range(2)
    ]
    assert scores.loc["nn", "error"] == pytest.approx(100 * np.mean(errors), abs=0.3)  # ties
    assert scores.loc["majority", "balanced_accuracy"] == pytest.approx(25, abs=0.5)
    assert list(scores.index) == ["lc", "nn", "majority"]
    assert stored_files() == before


@pytest.mark.parametrize("name", [*PAPER_SIX, *ADDITIONS])
def test_the_example_s_shipped_check_is_what_the_code_gives(name):
    X, y = load_dataset("cleveland")
    effort, before = choose_effort(X), stored_files()
    shipped = cross_check(X, y, [name], effort, public=True).scores
    assert stored_files() == before, "the result was computed, so it is not shipped"
    drift = 2 if name in FROM_LIBRARIES else 0  # boosting moves 1.7 points from scikit-learn 1.6
    computed = cross_check(X, y, [name], effort).scores
    pd.testing.assert_frame_equal(shipped, computed, atol=drift)


def test_random_labels_score_as_chance_since_no_row_scores_its_own_rules():
    right = 0
    for rng in map(np.random.default_rng, range(3)):  # in one draw, a column may tell by luck
        X = pd.DataFrame(rng.random((200, 30))).add_prefix("x")
        y = pd.Series(rng.permutation(200) % 2)
        effort = choose_effort(X, "quick")
        matrix = learn_rules(X, y, effort).confusion.to_numpy()
        assert matrix.sum() == 200
        right += np.trace(matrix)
    assert right < 0.57 * 600
    assert cross_check(X, y, ["nn", "xcs_default"], effort).scores["error"].min() > 40


def test_a_big_table_is_sampled_and_its_rules_scored_on_the_rest():
    X, y = planted(3000)
    effort = choose_effort(X, "quick")
    learnt = learn_rules(X, y, effort)
    matrix = learnt.confusion.to_numpy()
    assert learnt.own_score and learnt.n_rows == effort.most_rows
    assert matrix.sum() == 1500 and np.trace(matrix) > 0.97 * 1500
    assert learnt.rules.stats["support"].tolist() == learnt.rules.signatures(X).sum(1).tolist()


@pytest.mark.parametrize("n_rows", [500, 4000], ids=["whole", "sampled evenly"])
def test_balancing_moves_the_decision_and_not_the_probabilities(n_rows):
    table, learnt, held = analysed(*rare(n_rows))
    assert learnt.balanced
    for model in ("rules", "logistic"):
        seen = np.mean(table.y == "ill")
        assert held.probabilities[model][:, 0].mean() == pytest.approx(seen, abs=0.015)
        assert held.sensitivity(model, 0).value > 0.6
    flagged = learnt.rules.predict_proba(table.X)[:, 0] > learnt.final.shares[0]
    assert list(learnt.rules.predict(table.X) == "ill") == list(flagged)


def test_logistic_regression_is_scikit_learn_s_on_the_rules_folds():
    X, y = rare(200)
    _, learnt, held = analysed(X, y)
    folds = [(fit.train, fit.test) for fit in learnt.folds]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    expected = cross_val_predict(model, X, y, cv=folds, method="predict_proba")
    rows = np.concatenate([test for _, test in folds])
    assert held.probabilities["logistic"] == pytest.approx(expected[rows], abs=1e-4)


def test_groups_stop_a_model_from_recognising_its_subjects():
    rng = np.random.default_rng(0)
    subjects = pd.Series(np.repeat(np.arange(60), 4), name="subject")
    X = pd.DataFrame(rng.random((60, 4))[subjects] + rng.normal(0, 0.01, (240, 4))).add_prefix("x")
    y, effort = subjects % 2, choose_effort(X, "quick")
    assert analysed(X, y)[2].auc("forest", 1).low > 0.9
    _, learnt, held = analysed(X, y, subjects)
    assert held.auc("forest", 1).low < 0.5
    assert len(learnt.rules) == 0 and held.auc("rules", 1).value == 0.5
    assert cross_check(X, y, ["nn"], effort).scores.loc["nn", "error"] < 15
    assert cross_check(X, y, ["nn"], effort, groups=subjects).scores.loc["nn", "error"] > 35


def test_a_rule_s_held_out_precision_comes_from_rules_that_never_saw_the_rows():
    X, y = rare(300)
    table, learnt = Table(X, y, np.arange(300), []), learn_rules(X, y, choose_effort(X, "quick"))
    same = [fit._replace(rules=learnt.rules) for fit in learnt.folds]
    counted = each_rule.held_out_precision(table, learnt._replace(folds=same))
    frame = learnt.rules.to_frame()
    assert len(frame) and list(counted["held_out_rows"]) == list(frame["support"])
    assert list(counted["held_out_precision"]) == pytest.approx(list(frame["precision"]))

    def with_cut(rules, action, side):
        conditions = Conditions.dont_cares(rules.schema, 1)
        getattr(conditions, side)[0, 0] = 0.7005
        return replace(rules.take([0]), conditions=conditions, action=[action])

    high, low = with_cut(learnt.rules, 0, "lower"), with_cut(learnt.rules, 1, "upper")
    mirrored = learnt._replace(rules=high, folds=[fit._replace(rules=low) for fit in same])
    line = each_rule.held_out_precision(table, mirrored).iloc[0]
    assert line["held_out_precision"] == pytest.approx(np.mean(y[X.x > 0.7005] == "ill"))
    lost = [fit._replace(rules=learnt.rules.take([])) for fit in learnt.folds[1:]]
    counted = each_rule.held_out_precision(table, learnt._replace(folds=[same[0], *lost]))
    in_one_fold = learnt.rules.signatures(X.iloc[same[0].test]).sum(axis=1)
    assert set(counted["folds"]) == {1} and list(counted["held_out_rows"]) == list(in_one_fold)


def test_a_second_file_is_scored_by_the_final_rules_and_its_shifts_are_named(tmp_path):
    (X, y), (new, labels) = planted(200), planted(300, seed=1)
    new = new.assign(noise=new.noise + 0.5, age=new.age.mask(new.index < 90))
    paths = saved(tmp_path, "first.csv", X, y), saved(tmp_path, "second.csv", new, labels)
    request = read_request(paths[0], validate=paths[1], positive="ILL")
    table, second = request.table, request.second
    learnt = learn_rules(table.X, table.y, choose_effort(X, "quick"))
    held = on_second_file(table, second, learnt)
    found = (learnt.rules.predict(new) == "ill")[labels == "ill"].mean()
    assert held.sensitivity("rules", request.positive).value == pytest.approx(found)
    shifts = second_file.shifts(table, second)
    assert dict(shifts["shifted"]) == {"age": "gaps", "noise": "values", "y": "", "smoker": ""}
    assert shifts.loc["noise", "never seen"] == pytest.approx(0.5, abs=0.07)
    assert 'differs from the first in "age" and "noise"' in answer.cautions(request, shifts, "")[0]
    again = read_request(paths[0], validate=paths[0])
    assert "200 rows of 200 can be found in the first file" in answer.cautions(again, None, "")[0]


def test_what_cannot_be_done_is_refused_before_the_work(tmp_path):
    X, y = planted(60)
    path = saved(tmp_path, "first.csv", X, y)
    for cause, asked in {
        'no class "sick"; its classes are "ill" and "well"': {"positive": "sick"},
        'no column "smokr"': {"group": "smokr"},
        '"smoker" has 2 groups': {"group": "smoker"},
        'second file: .*"age"': {"validate": saved(tmp_path, "a.csv", X.iloc[:, 1:], y)},
        "none of the classes": {"validate": saved(tmp_path, "b.csv", X, y + "ness")},
    }.items():
        with pytest.raises(ValueError, match=cause):
            read_request(path, **asked)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [({"a": 40, "b": 20}, 1), ({"a": 20, "b": 40}, 0), ({"Not ill": 20, "ill": 40}, 1)]
    + [({"a": 32, "b": 25, "c": 3}, 1)],
)
def test_the_usual_class_of_interest(tmp_path, sizes, expected):
    labels = np.repeat(list(sizes), list(sizes.values()))
    assert read_request(saved(tmp_path, "t.csv", planted(60)[0], labels)).positive == expected


def test_classes_are_weighed_when_one_dominates():
    even, skewed = pd.Series([0] * 6 + [1] * 4), pd.Series([0] * 9 + [1])
    assert weighs_classes(skewed, "auto") and not weighs_classes(even, "auto")
    assert weighs_classes(even, "balanced") and not weighs_classes(skewed, "none")
    with pytest.raises(ValueError, match="class_weight"):
        weighs_classes(even, "yes")


def test_report_refuses_in_one_line_and_touches_nothing(tmp_path):
    text = "x,outcome\n1,a\n2,b\n"
    (tmp_path / "rules.csv").write_text(text)
    for words, cause in [(["--target", "outcom"], '"outcome"'), (["--out", "."], "table itself")]:
        run = xcsnb("report", "rules.csv", *words, cwd=tmp_path)
        assert run.returncode == 1 and cause in run.stderr and run.stderr.count("\n") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


@pytest.mark.slow
def test_report_then_predict_with_awkward_names(tmp_path):
    X, y = planted(300)
    target, column = "out'come\" \\ {x}", "=age <script>$a$ *b*"
    table = X.rename(columns={"age": column}).assign(id=range(300))
    table["ward"] = np.arange(300) // 3
    ending = " 心脏病, a name too long for any figure, and the same as the other's" * 2
    table[target] = y.map({"ill": "+ill $^$" + ending, "well": "<img src=x>" + ending})
    (tmp_path / "private folder").mkdir()
    path = tmp_path / "private folder" / "<i>visits.csv"
    table.to_csv(path, index=False, sep=";", decimal=",")
    before = stored_files()

    options = ["--target", target, "--group", "ward", "--validate", path, "--scale", "quick"]
    run = xcsnb("report", path, *options, cwd=tmp_path)
    assert run.returncode == 0 and "Warning" not in run.stderr, run.stderr
    out = tmp_path / "<i>visits-report"
    assert sorted(os.listdir(out)) == ["report.html", "rules.csv", "rules.json"]
    assert stored_files() == before
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "looks like an identifier" in page and "&lt;script&gt;$a$ *b*" in page
    for raw in ("<script>", "<img src=x>", "<i>visits", "<math", "private folder"):
        assert raw not in page
    with chromium() as browser:
        check_page(browser, out / "report.html")
        with browser.new_page(viewport={"width": 1280, "height": 900}) as tab:
            tab.goto((out / "report.html").as_uri())
            assert tab.locator("#answer").bounding_box()["y"] < 750
    listed, document = pd.read_csv(out / "rules.csv"), json.loads((out / "rules.json").read_bytes())
    assert len(listed) == len(document["rules"]) > 0 and document["reading"]
    assert not listed[["if", "then"]].stack().str.match(r"[=+@]").any()

    run = xcsnb("predict", out / "rules.json", path, cwd=tmp_path)
    answers = pd.read_csv(io.StringIO(run.stdout), sep=",")
    in_memory = RuleSet.load(out / "rules.json").predict(table)
    assert set(in_memory) == set(table[target])
    assert list(answers["prediction"].str.removeprefix("'")) == list(in_memory)

    run = xcsnb("report", path, "--target", target, "--keep", "absent", cwd=tmp_path)
    assert run.returncode == 1 and run.stderr.startswith("xcsnb: Cannot keep")
    assert (out / "report.html").read_text(encoding="utf-8") == page
    assert sorted(os.listdir(out)) == ["report.html", "rules.csv", "rules.json"]


def test_the_rules_do_not_learn_repeated_subjects_by_heart():
    X, y = load_dataset("pima")
    visits = np.repeat(np.arange(250), 4)
    table, labels = X.iloc[visits].reset_index(drop=True), y.iloc[visits].reset_index(drop=True)
    rules = learn_rules(
        table, labels, choose_effort(table, "quick"), groups=pd.Series(visits)
    ).rules
    assert roc_auc_score(y[250:], rules.predict_proba(X[250:])[:, 1]) > 0.78
