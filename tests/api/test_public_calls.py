"""Every public call has a docstring whose example runs, and meets any wrong argument with an ActonError."""

import doctest
import inspect
import re
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

import acton
from acton import ActonError
from acton.readers.precedence import KEYS
from acton.recipe import Recipe
from acton.tasks.segmentation.config import SegmentationConfig
from benchmarks.takes import write_bvh
from public_calls import NOT_CONSTRUCTED, parameters, public_calls

CALLS = public_calls()
NEVER_RIGHT = [object(), b"bytes", 1j, [object()], {"key": object()}]
SELDOM_RIGHT = [
    *(None, True, 0, -1, 2.5, 10**30, np.nan, np.inf, "", "nonsense", "a\0b", "~nobody/a", "x" * 300 + ".csv"),
    *([], [None], [-1], ["a", 1], [[1, 2], [3]], {}, {1: 2}, {"a"}, range(2), Path("missing/a.b"), lambda: None, dict),
    *(
        np.zeros(3),
        np.zeros((0, 17, 3)),
        np.full((9, 17, 3), np.nan),
        np.array(["a"]),
        np.array(None),
        torch.ones(2, 2),
    ),
    *(pd.DataFrame(), pd.DataFrame({"name": ["a"], "start": ["b"]}), pd.Series([1.5])),
]
UNUSED = {"y", "input_features"}
"""scikit-learn passes these."""
ARRAY = {"fps": 30, "layout": "coco17"}


def run_examples(name, docstring, names):
    test, output = doctest.DocTestParser().get_doctest(docstring, names, name, None, None), []
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=output.append, clear_globs=False)
    assert result.attempted and not result.failed, "".join(output)
    return test.globs


@pytest.fixture(scope="module")
def names():
    """What the package's own example defines."""
    return run_examples("acton", acton.__doc__, {})


@pytest.mark.parametrize("name", CALLS)
def test_the_docstring_is_whole_and_its_example_runs(name, names, tmp_path):
    call, text = CALLS[name], inspect.cleandoc(CALLS[name].__doc__ or "")
    sections = dict(re.findall(r"^(\w+):\n((?:    .*\n?)+)", text, re.MULTILINE))
    assert text.partition("\n")[0].endswith(".") and "Example" in sections
    if name not in NOT_CONSTRUCTED:
        taken = [parameter.name for parameter in parameters(call)]
        assert re.findall(r"^    \**(\w+): ", sections.get("Args", ""), re.MULTILINE) == taken
        assert "Raises" in sections or not taken
        assert "Returns" in sections or inspect.isclass(call) or inspect.signature(call).return_annotation is None
    with chdir(tmp_path):
        run_examples(name, text, names)


@pytest.fixture(scope="module")
def right(names, tmp_path_factory):
    """The objects whose methods are called, and a right value for each argument. All are small, so calls are quick."""
    given, saved = SimpleNamespace(**names), tmp_path_factory.mktemp("saved")
    clips = [array[:90] for array in given.arrays[:4]]
    segments = pd.DataFrame({"name": "array_0", "start": [0, 40], "end": [30, 80], "label": ["a", "b"]})
    corpus = acton.load_corpus(clips, **ARRAY, subjects=[1, 2, 3, 4], groups=[1, 1, 2, 2], segments=segments)
    tokenizer, clip = given.tokenizer, clips[0][:20]
    for name in ("tokenizer", "segmenter", "index"):
        names[name].save(saved / name)
    owners = {
        "Alignment": lambda: acton.align(tokenizer, clip, clip, **ARRAY),
        "Corpus": lambda: corpus,
        "Dance": lambda: acton.compose(tokenizer, corpus, 1),
        "Excerpt": lambda: acton.Excerpt(clip, **ARRAY),
        "Generated": lambda: acton.retarget(given.generator, clip, view=0, **ARRAY),
        "LexiconReport": lambda: acton.report_lexicon(tokenizer, corpus, against=[tokenizer]),
        "LiveTokenizer": lambda: acton.LiveTokenizer(tokenizer, **ARRAY),
        "MotionVectorizer": lambda: acton.MotionVectorizer(tokenizer=tokenizer, **ARRAY).fit(clips),
        "Repetitions": lambda: acton.count_repetitions(clip, **ARRAY),
        "SearchIndex": lambda: given.index,
        "Segmenter": lambda: given.segmenter,
        "Tokenizer": lambda: tokenizer,
        "Usage": lambda: acton.compare_usage(tokenizer, corpus),
    }
    usual = dict.fromkeys(("motion", "recording", "source", "query", "first", "second", "frames"), clip)
    usual |= {"tokenizer": tokenizer, "model": given.generator, "corpus": clips[:2], "X": clips, "direction": 0}
    usual |= {"segments": tokenizer.tokenize(corpus), "folder": "model", "path": "out.npy", "sizes": [3]}
    usual["rig"] = acton.load(write_bvh(saved / "rig.bvh", 1))
    labelled = {"corpus": corpus, "fps": None, "layout": None}
    own = {
        "Alignment.animate": {"path": "out.gif"},
        "Repetitions.plot": {"path": "out.png"},
        "Usage.plot": {"path": "out.png"},
        "Segmenter.fit": labelled | {"train": {"steps": 1}, "windows": 2},
        "Segmenter.load": {"folder": saved / "segmenter"},
        "SearchIndex.load": {"path": saved / "index"},
        "Tokenizer.fit": {"method": "raw", "lexicon": {"sizes": [3]}},
        "Tokenizer.load": {"folder": saved / "tokenizer"},
        "compare_usage": labelled | {"permutations": 20},
        "compose": {"seconds": 1},
        "detect_actions": labelled | {"k": 10},
        "export": {"path": "out.npz"},
        "generate_corpus": {"config": acton.SyntheticConfig(genres=1, choreographies=1, performers=1)},
        "plot_latents": {"path": "out.png"},
        "report_lexicon": {"against": [tokenizer]},
        "retarget": {"view": 0},
        "write_segments": {"path": "out.jsonl"},
    }
    return SimpleNamespace(owners=owners, usual=usual, own=own, misplaced=[tokenizer, corpus[:0], corpus[:2]])


def escapes(call, arguments, name, values, must_refuse=()):
    """What goes wrong when `name` is given each of `values`."""
    for value in values:
        try:
            call(**arguments | {name: value})
            if any(value is each for each in must_refuse):
                yield f"{name}={value!r:.40} was accepted"
        except ActonError as error:
            if "\n" in str(error):
                yield f"{name}={value!r:.40} gave several lines"
        except Exception as error:
            yield f"{name}={value!r:.40} gave {error!r:.150}"


@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"ActonError"}))
def test_no_wrong_argument_gives_another_exception(name, right, tmp_path):
    call, (owner, _, method) = CALLS[name], name.partition(".")
    if "self" in inspect.signature(call).parameters:
        call = getattr(right.owners[owner](), method)
    with pytest.raises(ActonError, match=re.escape(name)):
        call(*[object()] * 20)
    if name in NOT_CONSTRUCTED:
        with pytest.raises(ActonError, match="comes from"):
            call()
        return
    named = [each for each in parameters(call) if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    arguments = {each.name: right.usual[each.name] for each in named if each.default is each.empty}
    arguments |= {each.name: ARRAY[each.name] for each in named if each.name in ARRAY} | right.own.get(name, {})
    others = {"load": KEYS, "LiveTokenizer": KEYS, "Tokenizer.fit": Recipe.__annotations__}
    others["Segmenter.fit"] = SegmentationConfig.__annotations__
    keys = dict.fromkeys([*(each.name for each in named), *others.get(name, ())])
    with chdir(tmp_path):
        call(**arguments)
        found = list(escapes(call, arguments, "unknown", NEVER_RIGHT[:1], NEVER_RIGHT))
        for key in keys:
            defaults = [each.default for each in named if each.name == key]
            values = [v for v in (*NEVER_RIGHT, *SELDOM_RIGHT, *right.misplaced) if not any(v is d for d in defaults)]
            found += escapes(call, arguments, key, values, () if key in UNUSED | {"settings"} else NEVER_RIGHT)
    assert not found, "\n".join(found)


def test_wrong_keys_and_transformer_parameters_are_refused_too(corpus):
    def fit(**settings):
        acton.MotionVectorizer(3, method="raw").set_params(**settings).fit(corpus[:1])

    values = [*NEVER_RIGHT, *SELDOM_RIGHT, slice("a"), slice(0, 1, 0), 99, [0, 0], [True]]
    found = list(escapes(lambda key: corpus[key], {}, "key", values, NEVER_RIGHT))
    for key in acton.MotionVectorizer().get_params():
        found += escapes(fit, {}, key, values, NEVER_RIGHT)
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("tokenizer.tokenize(corpus, k='10')", "Tokenizer.tokenize: k must be a whole number or None, not '10'."),
        ("acton.Tokenizer(method='tan')", "A Tokenizer comes from Tokenizer.fit or Tokenizer.load."),
        ("acton.Tokenizer.phrases(corpus)", "self must be a Tokenizer, not a value of type Corpus."),
        ("acton.compose('model', corpus)", "compose: tokenizer must be a Tokenizer, not 'model'."),
        ("acton.Tokenizer.fit(corpus, sizes=[10, 'a'])", "(each a whole number) or None, not one with 'a'."),
        ("acton.Tokenizer.fit(corpus, corpus)", "overrides must be a list (each a string), not one with a value of"),
        ("tokenizer.save()", "missing a required argument: 'folder'. It takes folder, overwrite."),
    ],
)
def test_the_message_says_what_to_pass(names, mistake, message):
    with pytest.raises(ActonError, match=re.escape(message)):
        eval(mistake, names)


def test_numbers_from_numpy_and_pandas_are_taken(names):
    tokenizer, recording = names["tokenizer"], names["recording"]
    expected = tokenizer.tokenize(recording, 10)
    for k in (np.int64(10), 10.0, torch.tensor(10)):
        pd.testing.assert_frame_equal(tokenizer.tokenize(recording, k), expected)


def test_reprs_are_short(names, right):
    corpus = names["corpus"]
    shown = [make() for make in right.owners.values()] + [corpus, corpus[0], names["recording"]]
    shown += [names["tokenizer"].phrases(), acton.detect_actions(names["tokenizer"], right.owners["Corpus"](), k=10)]
    assert [text for text in map(repr, shown) if len(text) > 200] == []
