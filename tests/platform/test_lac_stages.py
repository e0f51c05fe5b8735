"""Generators, pre-trainings and fine-tunings as stages: what is shared, what waits, and what is refused."""

import re
from dataclasses import replace

import pytest

import acton
from acton.errors import ActonError
from acton_platform.sweep.config import SHIPPED, load_sweep
from acton_platform.sweep.plan import Planner
from acton_platform.sweep.publishing import publish
from acton_platform.sweep.schedule import Schedule
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunStore
from acton_platform.tracking.scores import read_scores
from official_layouts import write_ntu_folder, write_pku_mmd_folder
from support import small_corpus, write_corpus_folder


def planner(corpus, *words, sweep="lac"):
    return Planner(load_sweep(sweep, words), corpus, "tiny")


def planned(corpus, *words, **options):
    return {trial.variant: trial for trial in planner(corpus, *words, **options).trials()}


def flat(corpus):
    def without_depth(take):
        return replace(take, recording=replace(take.recording, positions=take.recording.positions[..., :2]))

    return replace(corpus, name="flat", synthetic=False, takes=tuple(map(without_depth, corpus)))


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('lac')}/mlflow.db"


@pytest.fixture
def run_store(uri, request):
    return RunStore.open(uri, request.node.name)


def test_the_lac_sweep_shares_its_trainings_and_the_default_has_none_of_them(corpus):
    trials = planned(corpus, "variants.composition.model.temperature=0.2").values()
    of_method = [{t.train.key for t in trials if t.recipe.method == name} for name in ("lac_generator", "lac")]
    assert list(map(len, of_method)) == [5, 5]
    assert len({needed.train.key for trial in trials for needed in trial.needs.values()}) == 1
    assert {trial.variant for trial in trials if trial.scores} == {"raw", "lac", "invariant_statistics"}
    assert not {"lac", "generator"} & set(load_sweep("default", []).config.variants)


def test_every_shipped_sweep_loads_and_a_shared_task_skips_variants_without_tokens(corpus):
    for path in SHIPPED.rglob("*.yaml"):
        load_sweep(path.stem, [])
    trials = planned(corpus, "only=[composition,lac]", "tasks=[genre]", sweep="methods")
    tasks = {name: [task.name for task in trial.tasks] for name, trial in trials.items()}
    assert tasks == {"generator": ["retargeting"], "composition": [], "lac": ["genre"]}


@pytest.mark.parametrize(
    ("word", "changed"),
    [
        ("segmentation.train.steps=3", {"segmentation"}),
        ("lexicon.sizes=[7]", {"lexicons", "scores"}),
        ("variants.generator.retargeting.pairs=3", set()),
        ("variants.generator.model.margin=2", {"train", "lexicons", "scores", "segmentation", "recognition"}),
    ],
)
def test_fine_tuning_hangs_on_the_encoder_and_that_on_the_generator(corpus, word, changed):
    words = "only=[lac]", "variants.lac.tasks=[segmentation,recognition]"
    before, after = (planned(corpus, *words, *more)["lac"].stages for more in ([], [word]))
    assert {one.kind for one, other in zip(before, after, strict=True) if one.key != other.key} == changed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["only=[mixup]", "variants.mixup.model.views=composition"], "mixup: it needs a generator; add a variant"),
        (["variants.composition.needs.generator=raw"], "expected a variant with method=lac_generator, and raw is"),
        (["variants.generator.dims=2"], "it is 3D, but its generator, generator, is 2D"),
        (["variants.composition.body=all"], "other joints than its generator"),
        (["variants.composition_5.tasks=[detection]"], "detection needs tokens"),
        (["variants.composition_5.tasks=[retargeting]"], "retargeting scores method=lac_generator"),
        (["variants.composition.encoder=composition_5"], "takes its encoder from itself"),
        (["variants.composition.encoder=[1]"], "encoder: no single variant"),
        (["encoder_data=nowhere"], "encoder_data: nowhere: no such file"),
        (["segmentation.labelled=10"], "segmentation.labelled is a share"),
        (["tables.lac_labels.columns=segmentation.labeled"], "none of its rows has the setting"),
        (["search={variant: mixup, asha: {}, space: {model.shear: {low: 0, high: 0.3}}}"], "asha scores tokens"),
    ],
)
def test_what_cannot_work_is_refused_before_ray_starts(corpus, words, message):
    with pytest.raises(ActonError, match=message):
        planned(corpus, "only=[composition_5]", *words)


def test_a_2d_corpus_is_lifted_or_else_needs_a_generator_from_a_3d_one(corpus, corpus_folder):
    only, elsewhere = "only=[composition_100]", f"variants.generator.encoder_data={corpus_folder}"
    lifted = planned(flat(corpus), only, elsewhere).values()
    assert {(trial.body.dims, trial.body.lifter) for trial in lifted} == {(3, 1)}
    with pytest.raises(ActonError, match="held-out takes are 2D; give this variant encoder_data="):
        planned(flat(corpus), only)
    with pytest.raises(ActonError, match="flat is 2D; give this variant encoder_data="):
        planned(flat(corpus), only, "dims=2")
    plan = planner(flat(corpus), only, elsewhere, "dims=2")
    generator, _ = plan.trials()
    trial_data = plan.trial_data(generator.data)
    assert {take.split for take in trial_data.held_out} == {"test"} and trial_data.held_out[0].recording.dims == 3
    assert generator.key == planned(acton.load_corpus(corpus_folder), only, "dims=2")["generator"].key


@pytest.mark.parametrize("split", ["test", "validation"])
def test_an_encoder_never_trains_on_a_scored_recording_of_another_corpus(corpus_folder, tmp_path, split):
    corpus, extra = acton.load_corpus(corpus_folder), small_corpus(moves_per_take=2).takes[:2]
    pooled = [
        replace(take, split="", recording=replace(take.recording, name=f"renamed{number}"))
        for number, take in enumerate((*corpus, *extra))
    ]
    folder = write_corpus_folder(replace(corpus, takes=tuple(pooled)), tmp_path / "pool")
    plan = planner(corpus, "only=[mixup_100]", f"encoder_data={folder}", f"split={split}")
    (trial,) = plan.trials()
    trial_data = plan.trial_data(trial.data)
    allowed = [number for number, take in enumerate(corpus) if take in trial_data.fold.train]
    assert {take.name for take in trial_data.encoder_takes} == {f"renamed{n}" for n in (*allowed, *range(16, 18))}
    assert trial.settings["encoder_data"].startswith("pool (")


def test_an_encoder_trains_on_the_train_splits_of_several_corpora(corpus_folder, tmp_path):
    corpus, other = acton.load_corpus(corpus_folder), small_corpus(seed=5, moves_per_take=2)
    folder = write_corpus_folder(other, tmp_path / "other")
    plan = planner(corpus, "only=[mixup_100]", f"encoder_data=[{corpus_folder},{folder}]", "split=validation")
    (trial,) = plan.trials()
    trial_data = plan.trial_data(trial.data)
    allowed = [*trial_data.fold.train, *acton.load_corpus(folder).training_takes()]
    assert sorted(take.recording.fingerprint for take in trial_data.encoder_takes) == sorted(
        take.recording.fingerprint for take in allowed
    )
    performers = [{take.subject for take in takes} for takes in (trial_data.fold.train, other.training_takes())]
    assert len({take.subject for take in trial_data.encoder_takes}) == sum(map(len, performers))
    assert trial.settings["encoder_data"].startswith("dances + other (")


def test_trials_start_side_by_side_as_soon_as_what_they_share_is_stored(corpus, run_store):
    trials = planned(corpus, "only=[composition_5,composition_10,composition_100,retargeting_100]")
    schedule = Schedule(run_store, trials.values(), None)

    def started():
        return [trial.variant for trial in iter(schedule.claim_next, None)]

    assert started() == ["generator"]
    run_store.create("generator", {tags.done("train"): trials["generator"].train.key}, {})
    assert started() == ["composition_5", "retargeting_100"]
    run_store.create("encoder", {tags.done("train"): trials["composition_5"].train.key}, {})
    assert started() == ["composition_10", "composition_100"]
    assert Schedule(run_store, trials.values(), None).claim_next() is None


def test_a_fine_tuning_goes_on_from_its_checkpoint_to_the_same_numbers(corpus, uri, run_store, run_here):
    def interrupt(report):
        if report["progress"]:
            raise KeyboardInterrupt

    trial = planned(corpus, "only=[random_100]", "segmentation.train.steps=20")["random_100"]
    with pytest.raises(KeyboardInterrupt):
        run_here(trial, run_store, corpus, report=interrupt)
    resumed, calm = (run_here(trial, one, corpus).record for one in (run_store, RunStore.open(uri, "calm")))
    assert resumed.tags[tags.of_task(tags.RESUMED_FROM, "segmentation")] == "10"
    assert resumed.history("segmentation/loss") == calm.history("segmentation/loss")
    assert read_scores(resumed) == read_scores(calm)


def test_any_encoder_is_fine_tuned_with_fractions_as_columns_and_labels_as_text(corpus, run_store, run_here, tmp_path):
    names = dict(zip(sorted({i.label for t in corpus for i in t.intervals}), ["=a|b", "NA", "<i>"] * 99, strict=False))
    takes = [replace(t, intervals=tuple(i._replace(label=names[i.label]) for i in t.intervals)) for t in corpus]
    corpus = replace(corpus, takes=tuple(takes))
    (tmp_path / "mine.yaml").write_text("""
        tokens: false
        tasks: [segmentation]
        variants:
          raw: {method: raw, grid: {segmentation.labelled: [0.5, 1]}}
          tan: {method: tan}
        tables:
          shares: {columns: segmentation.labelled, metrics: [frame_map]}
          classes: {per_class: true, rows: {tan: TAN, raw: Raw}}
    """)
    plan = planner(corpus, sweep=str(tmp_path / "mine.yaml"))
    outcomes = {trial: run_here(trial, run_store, corpus) for trial in plan.trials()}
    assert publish(plan, outcomes, run_store.create("mine", {}, {}), tmp_path / "out")
    half, whole, tan = (f"{read_scores(one.record)['frame_map'][0]:.3f}" for one in outcomes.values())
    page = (tmp_path / "out/tables.md").read_text()
    lines = [[cell.strip() for cell in line.split(" | ")] for line in page.replace(" |\n", "\n").splitlines()]
    assert ["|", "frame_map ↑ 50%", "frame_map ↑ 100%"] in lines
    assert ["| raw", half, whole] in lines and ["| tan", "n/a", tan] in lines
    assert [[line[0] for line in lines].count(f"| {text}") for text in (r"=a\|b", "NA", r"\<i\>")] == [2, 2, 2]
    assert ",'=a|b," in (tmp_path / "out/per_class.csv").read_text()


@pytest.mark.parametrize(
    ("name", "write", "words", "column", "window"),
    [
        ("lac_pku_mmd", write_pku_mmd_folder, ["only=[composition_100]"], "official_event_map_50 ↑ 100%", "300"),
        ("ntu", write_ntu_folder, [], "recognition_accuracy", None),
    ],
)
def test_a_3d_dataset_has_its_own_generator_metric_and_window(
    name, write, words, column, window, uri, sweep_here, tmp_path
):
    write(small_corpus(moves_per_take=3), tmp_path / name)
    done = sweep_here(RunStore.open(uri, name), name, tmp_path / name, *words)
    assert column in done.page and not re.search("over K|actons|FAILED|Trained on", done.page)
    assert done.results.query("metric == @column.split()[0]")["value"].between(0, 1).any()
    assert {trial.data.encoder_corpus for trial in done.outcomes} == {acton.load_corpus(tmp_path / name).fingerprint}
    last = list(done.outcomes.values())[-1].record
    assert last.run.data.params.get("segmentation.window_frames") == window
