"""A tokenizer as a scikit-learn transformer."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from acton.arguments import checks_methods
from acton.corpora.corpus import Corpus
from acton.corpora.loading import load_corpus
from acton.corpora.resolver import Motion
from acton.errors import ActonError
from acton.readers.precedence import split_hints
from acton.settings import Settings, require
from acton.tokenizer import Tokenizer, check_pooling


class NotFitted(ActonError, NotFittedError):
    """Both what acton raises and what scikit-learn expects."""


@checks_methods(as_given=True)  # scikit-learn's `clone` wants each parameter back as the very same object
class MotionVectorizer(TransformerMixin, BaseEstimator):
    """Turns each recording into one vector, as a step of a scikit-learn `Pipeline`.

    `fit` learns a tokenizer from the samples that it is given and no others, so cross-validation leaks nothing.

    Args:
        k: The number of actons. None takes the size nearest 100 that the motion supports.
        pooling: "histogram" for the share of time in each acton, or "mean" for the mean of the frame features.
        method: The encoder, as for `Tokenizer.fit`. None is the default method.
        seed: For training and clustering.
        fps: Frames per second of arrays.
        layout: The order of the arrays' joints, such as "coco17".
        settings: Any other keywords of `Tokenizer.fit`, such as {"units": "mm", "train.steps": 200}.
        tokenizer: One that is fitted already. It is used as it is, and `fit` then learns nothing.

    Attributes:
        tokenizer_: The fitted `Tokenizer`.

    Raises:
        ActonError: An argument is of the wrong kind. Values are checked by `fit`.

    Example:
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn.pipeline import make_pipeline
        >>> model = make_pipeline(acton.MotionVectorizer(k=10, fps=30, layout="coco17"), LogisticRegression())
        >>> genres = [take.group for take in corpus]
        >>> model.fit(arrays[:8], genres[:8]).predict(arrays[8:]).shape
        (8,)
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        pooling: str = "histogram",
        method: str | None = None,
        seed: int | None = None,
        fps: float | None = None,
        layout: str | None = None,
        settings: Mapping[str, Any] | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        self.k, self.pooling, self.method, self.seed = k, pooling, method, seed
        self.fps, self.layout, self.settings, self.tokenizer = fps, layout, settings, tokenizer

    def fit(self, X: Motion, y: object = None) -> Self:
        """Fits a tokenizer on all of `X`. A corpus's own splits are ignored, since scikit-learn does the splitting.

        Args:
            X: A recording for each sample: a list of arrays, paths or recordings, a `Corpus`, a folder, or one array
                of shape (samples, frames, joints, 2 or 3).
            y: Not used.

        Returns:
            This transformer.

        Raises:
            ActonError: A parameter is wrong, or a sample can't be read.

        Example:
            >>> acton.MotionVectorizer(k=10).fit(corpus[:4]).tokenizer_.sizes
            [10]
        """
        type(self)(**self.get_params(deep=False))  # `set_params` goes around the constructor's checks
        check_pooling(self.pooling)
        corpus, settings = self._samples(X), self._settings()[1]
        if self.tokenizer is None:
            settings |= {} if self.k is None else {"sizes": [self.k]}
            unsplit = replace(corpus, takes=tuple(replace(take, split="") for take in corpus))
            self.tokenizer_ = Tokenizer.fit(unsplit, **settings)
        else:
            require(not settings, f"{min(settings, default='')} has no effect on a fitted tokenizer; leave one out.")
            self.tokenizer.choose_size(self.k)
            self.tokenizer_ = self.tokenizer
        return self

    def transform(self, X: Motion) -> np.ndarray:
        """Gives a vector for each sample.

        Args:
            X: As for `fit`.

        Returns:
            (samples, K) shares that sum to 1, or with pooling="mean", (samples, features).

        Raises:
            ActonError: It has not been fitted, or a sample can't be read or shows no whole body.

        Example:
            >>> acton.MotionVectorizer(k=10, tokenizer=tokenizer).fit(corpus).transform(corpus[:3]).shape
            (3, 10)
        """
        return self._fitted().embed(self._samples(X), self.k, pooling=self.pooling)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Names the columns of `transform`.

        Args:
            input_features: Not used.

        Returns:
            acton_0, acton_1, ..., or with pooling="mean", feature_0, feature_1, ...

        Raises:
            ActonError: It has not been fitted.

        Example:
            >>> acton.MotionVectorizer(tokenizer=tokenizer).fit(corpus).get_feature_names_out()[:2].tolist()
            ['acton_0', 'acton_1']
        """
        tokenizer = self._fitted()
        size, width = tokenizer.lexicons[tokenizer.choose_size(self.k)].centroids.shape
        stem, count = ("feature", width) if check_pooling(self.pooling) == "mean" else ("acton", size)
        return np.array([f"{stem}_{number}" for number in range(count)], object)

    def _fitted(self) -> Tokenizer:
        if not hasattr(self, "tokenizer_"):
            raise NotFitted("this MotionVectorizer has not been fitted; call fit first.")
        return self.tokenizer_

    def _settings(self) -> tuple[Settings, Settings]:
        """The hints for reading, and the rest."""
        own = {"method": self.method, "seed": self.seed, "fps": self.fps, "layout": self.layout}
        given = {} if self.settings is None else dict(self.settings)
        return split_hints(given | {key: value for key, value in own.items() if value is not None})

    def _samples(self, X: Motion) -> Corpus:
        hints = self._settings()[0]
        is_list = isinstance(X, Iterable) and not isinstance(X, str | bytes | PathLike | Mapping | Corpus)
        if not is_list or getattr(X, "ndim", None) == 0:
            return load_corpus(X, **hints)
        require(getattr(X, "ndim", 1) not in (2, 3), "X needs a recording for each sample; put a single one in a list.")
        # By position, since a file that is drawn twice has to give two rows.
        samples = {f"X[{row}]": sample for row, sample in enumerate(X)}  # type: ignore[arg-type]
        corpus = load_corpus(samples, **hints)
        require(
            len(corpus) == len(samples), f"X has {len(samples)} samples but {len(corpus)} recordings; give one each."
        )
        return corpus
