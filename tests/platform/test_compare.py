import csv
import html
import io
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import uuid
from collections import defaultdict
from contextlib import closing
from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scipy.stats import ttest_rel
from typer.testing import CliRunner

from acton.errors import ActonError
from acton.files import write_text
from acton_platform.cli.app import app
from acton_platform.reporting.metrics import with_arrow
from acton_platform.reporting.tables import Table, latex_escaped, plain
from acton_platform.sweep.config import SHIPPED, load_sweep
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.publishing import publish
from acton_platform.sweep.tasks.table import TASKS
from acton_platform.tracking import tags
from acton_platform.tracking.description import describe
from acton_platform.tracking.outcomes import Outcome
from acton_platform.tracking.run_store import RunStore
from acton_platform.tracking.scores import log_scores, without_lexicon, write_class_scores
from support import ROOT, browser_page

STORED = ROOT / "tests" / "stored"
ON_DANCES = {tags.DATA: "d1", tags.DATA_NAME: "dances", tags.SPLIT: "s1", tags.SPLIT_NAME: "scored on the test split"}
TAN = {
    "method": "tan",
    "model": {"temperature": 0.1, "negatives": "other_clips", "windows": False},
    "model.augment": {"speed": 2.0, "rotation": 18.0, "translation": 0.2},
}


class Lab:
    """Records made-up sweeps as a real one would, in an experiment of its own."""

    def __init__(self, uri, folder):
        self.name, self.folder = uuid.uuid4().hex, folder
        self.run_store, self.listed = RunStore.open(uri, self.name), defaultdict(list)
        self.options = ["--tracking-uri", uri, "--experiment", self.name]

    def sweep(self, name="study", size="tiny", data="d1"):
        return self.run_store.create(f"{name} ({size})", {"acton.sweep_name": name, tags.DATA: data}, {"size": size})

    def trial(self, parent, variant, seed, nmi=0.5, settings=TAN, tagged=(), status="FINISHED"):
        own = {tags.PARENT: parent.id, tags.VARIANT: variant, tags.TRIAL: uuid.uuid4().hex, tags.done("scores"): "x"}
        record = self.run_store.create(
            f"{variant} seed {seed}", ON_DANCES | own | dict(tagged), settings | {"seed": seed}
        )
        by_size = nmi if isinstance(nmi, dict) else {10: nmi - 0.1, 20: nmi + 0.1}
        log_scores(record, {"nmi": by_size, "tau": {0: 0.25}}, self.folder / record.id)
        record.upload(self.folder / record.id)
        record.end(status)
        if status == "FINISHED":
            self.listed[parent.id].append({"variant": variant, "seed": seed, "run": record.id})
        return record

    def tuning(self, parent, variant, seed, scores, by_class=None, settings=(), tagged=()):
        """A trial with a task and no tokens."""
        own = {tags.PARENT: parent.id, tags.VARIANT: variant, tags.TRIAL: uuid.uuid4().hex}
        own |= {tags.done("segmentation"): "x"} if scores else {}
        settings = {"method": "lac", "tokens": False, "seed": seed} | dict(settings)
        record = self.run_store.create(f"{variant} seed {seed}", ON_DANCES | own | dict(tagged), settings)
        log_scores(record, without_lexicon(scores), self.folder / record.id / "segmentation")
        write_class_scores(self.folder / record.id / "segmentation", by_class or {})
        record.upload(self.folder / record.id)
        record.end("FINISHED")
        return record

    def finish(self, parent, status="FINISHED"):
        write_text(self.folder / parent.id / "trials.json", json.dumps(self.listed[parent.id]))
        parent.upload(self.folder / parent.id)
        parent.end(status)

    def compare(self, *words):
        return CliRunner().invoke(app, ["compare", *self.options, *map(str, words)], catch_exceptions=False).stdout

    def lines(self, *words, kind="score", metric="nmi"):
        lines = csv.DictReader(io.StringIO(self.compare(*words, "--format", "csv")))
        return [line for line in lines if line["kind"] == kind and line["metric"] == metric]

    def seeds(self, *words):
        return [(line["section"], line["variant"], line["seeds"]) for line in self.lines(*words)]


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('store')}/mlflow.db"


@pytest.fixture
def lab(uri, tmp_path):
    return Lab(uri, tmp_path)


def test_differences_are_paired_by_seed(lab):
    parent, base, other = lab.sweep(), {0: 0.2, 1: 0.5, 2: 0.8, 3: 0.1}, {2: 0.85, 0: 0.21, 1: 0.53, 7: 0.9}
    for seed, nmi in other.items():
        lab.trial(parent, "other", seed, nmi, TAN | {"rate": 60})
    for seed, nmi in base.items():
        lab.trial(parent, "base", seed, nmi, TAN | {"rate": 30})
    lab.trial(parent, "once", 1, 0.6, TAN | {"rate": 30})
    lab.trial(parent, "apart", 9, 0.6, TAN | {"rate": 30})
    lab.finish(parent)
    paired, _, once, apart = lab.lines("--reference", "base")
    low, high = ttest_rel([0.21, 0.53, 0.85], [0.2, 0.5, 0.8]).confidence_interval()
    found = [float(paired[name]) for name in ("mean", "deviation", "difference", "low", "high", "pairs")]
    assert found == pytest.approx([fmean(other.values()), stdev(other.values()), 0.03, low, high, 3])
    assert (float(once["difference"]), once["low"], apart["difference"]) == (pytest.approx(0.1), "", "")
    assert [name for name in paired if name.startswith("setting.")] == ["setting.rate"]
    text = lab.compare("--reference", "base", "--metrics", "nmi")
    assert f"+0.030 [{low:+.3f}, {high:+.3f}]" in text
    assert "No interval for once, apart: fewer than two seeds" in text
    assert re.search("seeds +nmi ↑ +transfer ↑ +seconds +actons\n", text)
    assert re.search("other +[▁-█]{2}\n", text)


def test_means_are_over_the_k_that_rows_share(lab):
    parent = lab.sweep()
    lab.trial(parent, "few", 0, {10: 0.1, 20: 0.3})
    lab.trial(parent, "many", 0, {10: 0.2, 20: 0.4, 30: 0.9})
    assert [float(line["mean"]) for line in lab.lines()] == pytest.approx([0.2, 0.3])
    assert "K = 10, 20, the only K that all rows share" in lab.compare()
    assert [line["mean"] for line in lab.lines("--k", "20,30")] == ["", "0.65"]
    assert "No means for few" in lab.compare("--k", "20,30")
    lab.trial(parent, "other", 0, {50: 0.5})
    assert [float(line["mean"]) for line in lab.lines()] == pytest.approx([0.2, 0.5, 0.5])
    assert {line["k"] for line in lab.lines()} == {"own"} and "over each row's own K" in lab.compare()
    assert len(lab.lines(kind="curve")) == 6


def test_a_sweeps_tables_and_compare_take_the_same_means(lab, corpus, run_here, tmp_path):
    sizes = ["variants.raw.lexicon.sizes=[5,10]", "variants.window_statistics.lexicon.sizes=[5,10,20]"]
    planner = Planner(load_sweep("table3", ["only=[raw,window_statistics]", *sizes]), corpus, "tiny")
    outcomes = {trial: run_here(trial, lab.run_store, corpus) for trial in planner.trials()}
    publish(planner, outcomes, lab.sweep(), tmp_path / "out")
    results = pd.read_csv(tmp_path / "out/results.csv").query("metric == 'nmi'")
    assert results["k"].tolist() == [5, 10, 5, 10, 20]
    expected = results.query("k < 20").groupby("variant")["value"].mean().tolist()
    assert pd.read_csv(tmp_path / "out/tables.csv").query("metric == 'nmi'")["mean"].tolist() == pytest.approx(expected)
    assert [float(line["mean"]) for line in lab.lines()] == pytest.approx(expected)
    for page in ((tmp_path / "out/tables.md").read_text(), lab.compare("--format", "md")):
        assert f"| {expected[1]:.3f} " in page and "K = 5, 10, the only K that all rows share" in page
        assert re.search(r"tau ↑ +\| nmi ↑ +\| f2 ↓ +\| transfer ↑ +\| seconds +\|", page) and "↓ that lower" in page


def test_a_search_whose_trials_all_failed_still_has_tables(lab, corpus, tmp_path):
    planner = Planner(load_sweep("table8", ["search.samples=2"]), corpus, "tiny")
    outcomes = dict.fromkeys(planner.trials(), Outcome("failed", None, "it diverged."))
    assert not publish(planner, outcomes, lab.sweep(), tmp_path / "out")
    assert (tmp_path / "out/tables.md").read_text().count("(FAILED: seed 0)") == len(outcomes)
    assert (tmp_path / "out/results.csv").read_text() == "variant,seed,k,metric,value\n"


def test_a_stored_database_gives_the_numbers_that_it_gave_when_it_was_written(tmp_path):
    shutil.unpack_archive(STORED / "mlflow_v1.tar.xz", tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "mlflow.db")) as database, database:  # MLflow stores absolute paths
        database.execute(
            "UPDATE runs SET artifact_uri = replace(artifact_uri, 'file:///stored', ?)", [tmp_path.as_uri()]
        )
    words = ["compare", "stored", "--tracking-uri", f"sqlite:///{tmp_path}/mlflow.db", "--format", "csv"]
    found = pd.read_csv(io.StringIO(CliRunner().invoke(app, words, catch_exceptions=False).stdout))
    pd.testing.assert_frame_equal(found, pd.read_csv(STORED / "mlflow_v1.csv"))


def test_arrows_follow_the_docs_and_every_shipped_column_has_one():
    rows = re.findall(r"^\| (`.*?`) \|.*\| (higher|lower|) ?\|$", (ROOT / "docs/metrics.md").read_text(), re.MULTILINE)
    documented = {name: better for names, better in rows for name in re.findall(r"`(\w+)`", names.replace("fN", "f3"))}
    assert len(documented) > 12
    for name, better in documented.items():
        assert with_arrow(name) == name + {"higher": " ↑", "lower": " ↓", "": ""}[better]
    tables = [table for path in SHIPPED.rglob("*.yaml") for table in load_sweep(path.stem, []).config.tables.values()]
    shown = {metric for table in tables for metric in table.metrics or ()}
    shown |= {metric for task in TASKS.values() for metric in task.headline}
    assert {metric for metric in shown if with_arrow(metric) == metric} == {"dwell", "phrase_merges"}
    lower = {metric for metric in shown if with_arrow(metric).endswith("↓") and not metric.endswith(("_mse", "_bits"))}
    lower = {metric for metric in lower if "_error" not in metric}
    of_tasks = {"count_medley_share", "tag_false_copies", "tag_score_gap"}
    assert lower == {"f2", "phrase_strays", "view_from_motion", "identity_from_static"} | of_tasks


@pytest.mark.parametrize("format", ["text", "md", "tex", "html"])
def test_what_rounds_to_zero_has_no_minus_sign(lab, format):
    parent = lab.sweep()
    for seed in range(2):
        for variant, value in {"a": 0.0001, "b": -0.0001 - seed * 1e-6}.items():
            lab.tuning(parent, variant, seed, {"frame_map": value}, {"wave": value})
    shown = lab.compare("--format", format)
    assert "+0.000 [+0.000, +0.000]" in shown and "AP by class" in shown and "-0.000" not in shown
    assert (r"frame\_map $\uparrow$" if format == "tex" else "frame_map ↑") in shown


def test_the_page_shows_every_setting_in_a_window_of_1280_pixels(lab, tmp_path):
    parent, names = lab.sweep(), [f"model.augment.setting_number_{number}" for number in range(14)]
    for variant in ("window_statistics", "tan"):
        lab.trial(parent, variant, 0, settings=dict.fromkeys(names, variant) | {"weights": f"/{variant}" * 20})
    lab.compare("--out", tmp_path / "page.html")
    with browser_page() as page:
        page.set_viewport_size({"width": 1280, "height": 800})
        page.goto((tmp_path / "page.html").as_uri())
        assert {*names, "weights"} <= set(page.locator("th").all_text_contents())
        right_edges = page.locator("th, td").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
        assert max(right_edges) < 1280


def test_what_names_stand_for(lab):
    old, small, new, last = lab.sweep(), lab.sweep(size="small"), lab.sweep(), lab.sweep("last")
    reused, dropped = lab.trial(old, "a", 0), lab.trial(old, "dropped", 0)
    lab.trial(small, "b", 0)
    lab.listed[new.id].append({"variant": "a", "seed": 0, "run": reused.id})
    lab.trial(new, "a", 1)
    lab.trial(last, "c", 0)
    for parent in (old, small, new, last):
        lab.finish(parent)
    assert lab.seeds() == [("1", "c", "1")]
    assert sorted(lab.seeds("study")) == [("1", "a", "2"), ("1", "b", "1")]
    assert lab.seeds(old.id, new.id[:10], reused.id, "a seed 0") == [("1", "a", "2"), ("1", "dropped", "1")]
    assert lab.seeds(dropped.id[:8], dropped.id, "b seed 0") == [("1", "dropped", "1"), ("1", "b", "1")]
    old.end("FINISHED")
    assert lab.seeds() == [("1", "a", "1"), ("1", "dropped", "1")]
    lab.run_store.client.delete_run(dropped.id)
    assert f"dropped seed 0 (run {dropped.id[:8]}) was deleted" in lab.compare()


def test_names_are_found_in_any_experiment_and_other_overrides_are_other_sweeps(lab, uri, tmp_path):
    other, name = Lab(uri, tmp_path), uuid.uuid4().hex[:8] + "_study"
    for own, variant, overrides in [(lab, "old", ""), (lab, "a", ""), (lab, "b", "rate=60"), (other, "c", "")]:
        (parent := own.sweep(name)).log({tags.OVERRIDES: overrides})
        last = own.trial(parent, variant, 0)
        own.finish(parent)
    assert [variant for _, variant, _ in lab.seeds(name)] == ["a", "b"]
    assert lab.seeds(last.id) == lab.seeds(parent.link) == [("1", "c", "1")]
    lab.options = lab.options[:2]
    assert [variant for _, variant, _ in lab.seeds(name)] == ["a", "b", "c"]
    assert lab.seeds() == lab.seeds(last.id[:8]) == [("1", "c", "1")]


def test_a_description_keeps_what_a_user_typed(lab):
    def described(*versions):
        describe(parent, *versions)
        return parent.refreshed().tags[tags.DESCRIPTION]

    (parent := lab.sweep()).log({tags.DESCRIPTION: "Typed\n\nearly."})
    assert described("# One\n\n| 1 |\n| 2 |") == "Typed\n\nearly.\n\n# One\n\n| 1 |\n| 2 |"
    parent.log({tags.DESCRIPTION: "Above.\n\n# One\n\n| 1 | odd\n| 2 |\n\nBelow."})
    for _ in range(2):
        assert described("x" * 7990, "# Two") == "Above.\n\n| 1 | odd\n\nBelow.\n\n# Two"


def test_a_duration_leaves_out_the_pauses_between_attempts(lab):
    client, hour = lab.run_store.client, 3_600_000
    run = client.create_run(lab.run_store.experiment_id, start_time=0).info.run_id
    client.set_terminated(run, "KILLED", 2 * hour)
    for _ in range(2):
        [record] = lab.run_store.with_ids([run])
        record.reopen()
        record.end("KILLED")
    assert client.get_run(run).info.end_time // hour == 2


def test_other_settings_or_code_are_never_more_seeds(lab):
    def run(seed, code, settings=TAN):
        return lab.trial(lab.sweep(), "tan", seed, 0.5, settings, {"acton.code_fingerprint": code} if code else {}).id

    first, apart = run(0, "c1"), [("1", "tan#1", "1"), ("1", "tan#2", "1")]
    assert lab.seeds(first, run(1, "c1")) == [("1", "tan", "2")]
    for other in (run(1, "c2"), run(1, None), run(0, "c1"), run(1, "c1", TAN | {"rate": 60})):
        assert lab.seeds(first, other) == apart
    assert {line["reference"] for line in lab.lines(first, other, "--reference", "tan#2")} == {"tan#2"}


def test_other_data_or_splits_get_sections_of_their_own(lab):
    parent = lab.sweep()
    for variant, splits in {
        "part": "-B",
        "a": "ABC",
        "b": "ABC",
        "turned": "BCA",
        "test": "TT",
        "later": "--T",
    }.items():
        for seed, split in enumerate(splits):
            if split != "-":
                lab.trial(parent, variant, seed, tagged={tags.SPLIT: split})
    lab.trial(parent, "elsewhere", 0, tagged={tags.DATA: "d2", tags.SPLIT: "T"})
    lines = lab.lines("--reference", "a")
    assert [(line["section"], line["variant"], line["pairs"]) for line in lines] == [
        *(("1", "part", "1"), ("1", "a", ""), ("1", "b", "3"), ("2", "turned", "")),
        *(("3", "test", ""), ("3", "later", ""), ("4", "elsewhere", "")),
    ]
    text = lab.compare()
    assert "not comparable" in text
    assert text.count("cover different folds") == 1


@pytest.mark.parametrize("format", ["text", "md", "csv", "tex", "html"])
def test_runs_without_scores_are_named(lab, format):
    parent = lab.sweep()
    lab.trial(parent, "a", 0, 0.9, tagged={tags.ERROR: "it diverged."}, status="FAILED")
    assert "failed: it diverged." in lab.compare("--format", format)
    lab.trial(parent, "a", 1, 0.9, status="RUNNING")
    lab.trial(parent, "a", 2, 0.9, tagged={"acton.stopped_by": "5"})
    lab.trial(parent, "a", 3, 0.5)
    lab.finish(parent, "FAILED")
    shown = lab.compare("--format", format, "--k", "10")
    assert all(why in shown for why in ("failed: it diverged.", "has not finished", "was stopped early"))
    assert [(line["mean"], line["seeds"]) for line in lab.lines()] == [("0.5", "1")]


def test_published_figures_need_the_papers_data_and_settings(lab):
    parent, official = lab.sweep(), {"acton.protocol": "aistpp", "acton.recordings": "1362"}
    unrotated = TAN | {"model.augment": TAN["model.augment"] | {"rotation": 0}}
    lab.trial(parent, "mine", 0, tagged=official)
    lab.trial(parent, "tan", 0, settings=unrotated, tagged=official)
    lab.trial(parent, "windows", 0, settings=TAN | {"model": TAN["model"] | {"windows": True}}, tagged=official)
    lab.trial(parent, "subset", 0, tagged=official | {"acton.recordings": "1299"})
    lab.trial(parent, "folder", 0, tagged=official | {"acton.protocol": "folder"})
    lab.trial(parent, "tuning", 0, tagged=official | {tags.SPLIT_NAME: "scored on validation dancers"})
    assert [(line["variant"], line["mean"]) for line in lab.lines(kind="paper")] == [("mine", "0.79"), ("tan", "0.58")]
    assert re.search(r"\nmine .*\nthe paper's \(TAN.* 0\.80 +0\.79", lab.compare())


def test_the_lac_appendixs_figures_follow_the_rows_that_they_are_for(lab):
    parent, tsu = lab.sweep(), {tags.DATA_NAME: "tsu-cross-view", tags.RECORDINGS: "536"}
    tuned = {"model.views": "none", "train.steps": 9, "segmentation": {"labelled": 1.0, "mode": "finetune"}}
    changes = {"none": {}, "lac": {"model.views": "composition"}, "random": {"train.steps": 0}}
    changes["few"] = {"segmentation": {"labelled": 0.1, "mode": "finetune"}}
    for variant, changed in changes.items():
        lab.tuning(parent, variant, 0, {"frame_map": 0.1}, settings=tuned | changed, tagged=tsu)
    found = [(line["variant"], line["mean"]) for line in lab.lines(kind="paper", metric="frame_map")]
    assert found == [("none", "0.138"), ("lac", "0.219")]
    assert re.search(r"\nlac .*\nthe paper's \(LAC, Tables 3-4\) +0\.219", lab.compare())


@pytest.mark.parametrize("format", ["text", "md", "tex", "html"])
def test_runs_without_tokens_get_no_columns_of_tokens(lab, format):
    parent = lab.sweep()
    lab.tuning(parent, "generator", 0, {"retarget_mse": 5})
    lab.tuning(parent, "encoder", 0, {})
    for variant in ("a", "b"):
        lab.tuning(parent, variant, 0, {"frame_map": 0.5})
    shown = lab.compare("--format", format)
    assert "only trains an encoder" in shown and "Difference from a" in shown
    assert not re.search("n/a|actons|over K|not comparable", shown)
    assert not re.search("n/a|Difference", lab.compare("--format", format, "--metrics", "retarget_mse"))


def test_classes_that_differ_most_between_two_runs(lab):
    parent, labels = lab.sweep(), ["=1+1", "007", "NA", "<b>|", *"abcdefgh"]
    own, other, unpaired = np.random.default_rng(0).random((3, 2, len(labels)))
    own[:, :4] += [9, 8, 7, 6]
    runs = {
        (variant, seed): lab.tuning(parent, variant, seed, {"frame_map": 0.5}, dict(zip(labels, values, strict=True)))
        for variant, by_seed in {"other": [*other, unpaired[0]], "own": own}.items()
        for seed, values in enumerate(by_seed)
    }

    def differences(*words):
        return {line["class"]: float(line["difference"]) for line in lab.lines(*words, kind="class", metric="ap")}

    inert = ["'=1+1", *labels[1:]]
    assert differences() == pytest.approx(dict(zip(inert, (own - other).mean(0), strict=True)))
    two = runs["other", 2].id, runs["own", 0].id
    assert differences(*two) == pytest.approx(dict(zip(inert, own[0] - unpaired[0], strict=True)))
    ranked = [labels[index] for index in np.argsort((other - own).mean(0))]
    table = lab.compare("--format", "html").partition("the best and worst 5 of 12")[2].partition("</table>")[0]
    assert list(map(html.unescape, re.findall("<tr><td>([^<]*)</td>", table))) == ranked[:5] + ranked[-5:]

    lab.tuning(parent, "third", 0, {"frame_map": 0.5}, {"a": 0.5, "z": float("nan")})
    assert not differences() and len(lab.lines("--per-class", kind="class", metric="ap")) == 13
    with pytest.raises(ActonError, match="--per-class: it takes two rows"):
        lab.compare(two[0], "--per-class")


def test_names_stay_text(lab, tmp_path):
    sweep, variant = 'it\'s `100%` "new"', "=1+1 <img src=x> $a_b$ | [red]\\par \x1b[2J 舞"
    parent = lab.sweep(sweep)
    for name in (variant, "_plain"):
        lab.trial(parent, name, 0, settings={"method": name}, tagged={tags.DATA_NAME: variant})
    text = lab.compare(sweep, "--out", tmp_path / "page.HTML")
    assert plain(variant) in text
    assert "\x1b" not in text
    line = lab.lines(sweep)[0]
    assert {line["variant"], line["data"], line["setting.method"]} == {f"'{variant}"}
    assert r"\$a\_b\$ \textbar{} [red]\textbackslash{}par" in lab.compare(sweep, "--format", "tex")
    with browser_page() as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto((tmp_path / "page.HTML").as_uri())
        assert (page.locator("img").count(), len(requested)) == (0, 1)
        assert page.locator("td").first.text_content() == plain(variant)
        assert {plain(variant), "_plain"} <= set(page.locator("svg text").all_text_contents())


@given(st.lists(st.sampled_from([*"a _*`[]()<>|\\&#~$!^%{}\n", "&amp;", "__", "~~"]), max_size=12).map("".join))
def test_any_cell_survives_markdown_and_latex(name):
    table = Table(f"t {name}", ["a", "b"], [[name, "end"]])
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(table.markdown())
    cells = re.findall("<(?:td|h2)>([^<]*)</", rendered)
    assert list(map(html.unescape, cells)) == [plain(table.title), plain(name), "end"]
    assert not set(re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{\}", "", latex_escaped(name))) & set("\\&%$#_{}^~")


def test_bad_requests_say_why_and_create_nothing(lab, tmp_path):
    with pytest.raises(ActonError, match="no sweep yet"):
        lab.compare()
    lab.trial(parent := lab.sweep(), "a", 0)
    foreign = lab.run_store.create("notebook", {}, {})
    (tmp_path / "empty.db").touch()
    before = set(tmp_path.iterdir())
    for words, cause in {
        ("stdy",): "no sweep or run is called 'stdy'.*'study'",
        (foreign.id,): "neither a sweep nor",
        ("--reference", "b"): "no scored run has 'b'; choose from 'a'",
        ("--metrics", "nmi,mni"): "no scored run has 'mni'",
        ("--k", "15"): "choose from 10, 20",
        ("--k", "ten"): "expected lexicon sizes",
        ("--out", tmp_path / "table.pdf"): "table.pdf: the formats are",
        ("--experiment", "other"): "no experiment 'other'",
        ("--tracking-uri", f"sqlite:///{tmp_path}/new/mlflow.db"): "no such database",
        ("--tracking-uri", f"sqlite:///{tmp_path}/empty.db"): "not an MLflow database",
    }.items():
        with pytest.raises(ActonError, match=cause):
            lab.compare(*words)
    assert set(tmp_path.iterdir()) == before
    assert lab.run_store.client.get_experiment_by_name("other") is None
    parent.end("FINISHED")
    with pytest.raises(ActonError, match=r"lost its trials\.json"):
        lab.compare()


def test_neither_torch_nor_ray_is_imported(lab, tmp_path):
    lab.trial(lab.sweep(), "a", 0)
    program = (
        "import sys; from acton_platform.cli.app import app; app(standalone_mode=False); "
        "sys.exit(sorted({'torch', 'ray'} & set(sys.modules)) or 0)"
    )
    (folder := tmp_path / "cwd").mkdir()
    subprocess.run([sys.executable, "-c", program, "compare", *lab.options, "--out", "a.md"], cwd=folder, check=True)
    assert [path.name for path in folder.iterdir()] == ["a.md"]


def test_more_runs_than_a_page(lab, uri, tmp_path):
    """The runs are written straight into MLflow's tables, all in one millisecond."""
    parent, sizes = lab.sweep(), range(10, 160, 10)
    values = np.random.default_rng(0).random((230, 5, len(sizes)))
    runs, run_tags, params = [], [], []
    for number, (variant, seed) in enumerate(np.ndindex(values.shape[:2])):
        run, name = f"abcd{number:028x}", f"v{variant}"
        scores = {"nmi": dict(zip(sizes, values[variant, seed], strict=True))}
        write_text(tmp_path / run / "scores.json", json.dumps(scores))
        runs.append((run, f"{name} seed {seed}", (tmp_path / run).as_uri(), lab.run_store.experiment_id))
        own = {tags.PARENT: parent.id, tags.VARIANT: name, tags.TRIAL: run, tags.done("scores"): run}
        own["mlflow.runName"] = f"{name} seed {seed}"
        run_tags += [(key, value, run) for key, value in (ON_DANCES | own).items()]
        params += [("seed", str(seed), run), ("rate", str(variant), run)]
        lab.listed[parent.id].append({"variant": name, "seed": seed, "run": run})
    with closing(sqlite3.connect(uri.removeprefix("sqlite:///"))) as database, database:
        database.executemany(
            "INSERT INTO runs (run_uuid, name, artifact_uri, experiment_id, status, lifecycle_stage, start_time, "
            "user_id) VALUES (?, ?, ?, ?, 'FINISHED', 'active', 1, '')",
            runs,
        )
        database.executemany("INSERT INTO tags (key, value, run_uuid) VALUES (?, ?, ?)", run_tags)
        database.executemany("INSERT INTO params (key, value, run_uuid) VALUES (?, ?, ?)", params)

    means = values.mean(2)
    reference = np.broadcast_to(means[-1], means[:-1].shape)
    interval = ttest_rel(means[:-1], reference, axis=1).confidence_interval()
    expected = [means[:-1].mean(1), means[:-1].std(1, ddof=1), (means[:-1] - reference).mean(1), *interval]
    as_children = lab.lines(parent.id, "--reference", "v229")
    found = [
        [float(line[name]) for line in as_children[:-1]] for name in ("mean", "deviation", "difference", "low", "high")
    ]
    np.testing.assert_allclose(found, expected, atol=1e-12)

    lab.listed[(again := lab.sweep()).id] = lab.listed[parent.id]
    lab.finish(again)
    assert lab.lines("study", "--reference", "v229") == as_children
    curve = [float(line["mean"]) for line in lab.lines(*(f"v229 seed {seed}" for seed in range(5)), kind="curve")]
    assert curve == pytest.approx(values[-1].mean(0))
    with pytest.raises(ActonError, match="1150 run ids start with abcd0000"):
        lab.compare("abcd0000")
