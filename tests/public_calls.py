"""Finds every call that a user can make from `acton`."""

import inspect
from importlib import import_module

import acton

RESULTS = {
    "Alignment": "acton.tasks.search",
    "Dance": "acton.tasks.composition",
    "Generated": "acton.tasks.retargeting",
    "LexiconReport": "acton.evaluation.lexicon_report",
    "Repetitions": "acton.tasks.counting",
    "Usage": "acton.tasks.usage",
}
"""Classes that calls return, and whose methods users call."""
INTERNAL = {
    "Corpus": "training_takes",
    "Excerpt": "of stretch",
    "Recording": "header raw_positions from_header between pixels",
    "SearchIndex": "holds indexed",
    "SyntheticConfig": "stream",
    "MotionVectorizer": "set_fit_request set_transform_request",
    "Tokenizer": "from_takes from_method channel choose_size check_tokens each table transcript transcribe",
}
"""Methods that only the project's other modules call."""
NOT_CONSTRUCTED = {"ActonError", "Corpus", "Recording", "SearchIndex", "Segmenter", "Tokenizer"}


def public_calls():
    calls = {name: getattr(acton, name) for name in dir(acton)}
    results = {name: getattr(import_module(module), name) for name, module in RESULTS.items()}
    for owner, cls in (calls | results).items():
        for name in vars(cls) if inspect.isclass(cls) else ():
            is_internal = name.startswith("_") or name in INTERNAL.get(owner, "").split()
            if not is_internal and inspect.isroutine(vars(cls)[name]) and callable(getattr(cls, name)):
                calls[f"{owner}.{name}"] = getattr(cls, name)
    return calls


def parameters(call):
    return [parameter for name, parameter in inspect.signature(call).parameters.items() if name != "self"]
