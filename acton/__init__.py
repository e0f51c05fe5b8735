"""Turns skeleton recordings into sequences of motion words (actons), without labels.

Wherever a call takes motion, that may be a path, an array or tensor of shape ([people,] frames, joints, 2 or 3), a
`Recording`, a `Corpus`, or a list or dict of those. The examples in the other docstrings go on from this one.

Example:
    >>> import acton
    >>> corpus = acton.generate_corpus(acton.SyntheticConfig(genres=2, choreographies=2, performers=4))
    >>> recording = corpus[0].recording
    >>> arrays = [take.recording.positions[0] for take in corpus]  # each (frames, 17, 3), at 30 fps
    >>> tokenizer = acton.Tokenizer.fit(corpus, sizes=[10, 20])
    >>> index = acton.SearchIndex.build(tokenizer, corpus)
    >>> generator = acton.Tokenizer.fit(corpus, method="lac_generator", size="tiny", sizes=[10])
    >>> segmenter = acton.Segmenter.fit(acton.Tokenizer.fit(corpus, method="tan", size="tiny", sizes=[10]), corpus)
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # The one list of public names. Editors read it as it stands, and `_public_names` reads it at run time.
    from acton.corpora.corpus import Corpus as Corpus
    from acton.corpora.loading import load as load
    from acton.corpora.loading import load_corpus as load_corpus
    from acton.corpora.synthetic import SyntheticConfig as SyntheticConfig
    from acton.corpora.synthetic import generate_corpus as generate_corpus
    from acton.display import draw_timeline as draw_timeline
    from acton.errors import ActonError as ActonError
    from acton.evaluation.lexicon_report import report_lexicon as report_lexicon
    from acton.exports import write_segments as write_segments
    from acton.live.tokenizer import LiveTokenizer as LiveTokenizer
    from acton.motion.recording import Recording as Recording
    from acton.process import tune_process as tune_process
    from acton.report.page import write_report as write_report
    from acton.tasks.composition import compose as compose
    from acton.tasks.counting import count_repetitions as count_repetitions
    from acton.tasks.detection.finding import detect_actions as detect_actions
    from acton.tasks.excerpts import Excerpt as Excerpt
    from acton.tasks.exporting import export as export
    from acton.tasks.lifting import lift as lift
    from acton.tasks.retargeting import combine as combine
    from acton.tasks.retargeting import move_along as move_along
    from acton.tasks.retargeting import retarget as retarget
    from acton.tasks.retargeting.figures import plot_latents as plot_latents
    from acton.tasks.rigging import retarget_to_rig as retarget_to_rig
    from acton.tasks.search import SearchIndex as SearchIndex
    from acton.tasks.search import align as align
    from acton.tasks.segmentation.segmenter import Segmenter as Segmenter
    from acton.tasks.tagging import tag_takes as tag_takes
    from acton.tasks.usage import compare_usage as compare_usage
    from acton.tokenizer import Tokenizer as Tokenizer
    from acton.vectorizer import MotionVectorizer as MotionVectorizer
else:
    import ast
    from importlib import import_module

    def _public_names() -> dict[str, str]:
        """Each with the module that holds it."""
        block = next(node for node in ast.parse(__spec__.loader.get_source(__name__)).body if isinstance(node, ast.If))
        return {alias.name: statement.module for statement in block.body for alias in statement.names}

    _HOMES = _public_names()
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        # On first use, so that reading a file or printing help does not wait for torch.
        if name not in _HOMES:
            raise AttributeError(f"module 'acton' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
