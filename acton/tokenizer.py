"""The front door: fit, tokenize, save, load."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pandas as pd

from acton.arguments import checks_methods
from acton.corpora.corpus import Take
from acton.corpora.loading import load_corpus
from acton.corpora.reading import OnProgress
from acton.corpora.resolver import Motion, resolve
from acton.display import with_timeline
from acton.errors import ActonError, error_context
from acton.lexicon.channel import Channel
from acton.lexicon.familiarity import UNLIKE, Familiarity
from acton.lexicon.lexicon import Lexicon, decode
from acton.lexicon.phrases import Phrasebook
from acton.lexicon.sequences import TokenSequence, token_sequences
from acton.lexicon.transcript import NO_ACTON, Transcript, segment_table
from acton.methods.encoder import Device, Encoder
from acton.methods.poses.isolation import ever_moves, part_body
from acton.model_folder import check_writable, read_model, write_model
from acton.motion.body import Body
from acton.motion.parts import WHOLE_BODY
from acton.motion.recording import Recording
from acton.notices import gathered, notify
from acton.readers.precedence import split_hints
from acton.recipe import Recipe
from acton.settings import merged, nested, parse_overrides, require, without_none

if TYPE_CHECKING:
    import torch

    from acton.fitting import Stretches
    from acton.methods.base import Method

USUAL_SIZE = 100
POOLINGS = ("mean", "histogram")


def check_pooling(pooling: str) -> str:
    require(pooling.lower() in POOLINGS, f"pooling={pooling}: expected {' or '.join(POOLINGS)}.")
    return pooling.lower()


@checks_methods(made_by="Tokenizer.fit or Tokenizer.load")
@dataclass(frozen=True, eq=False, repr=False)
class Tokenizer:
    """An encoder, which gives a vector per frame, and lexicons of several sizes, which turn those into actons.

    Attributes:
        sizes: The number of actons, K, in each of its lexicons.
        channels: "body", and then any body parts that it was fitted with.
        recipe: Every setting of the fit.

    Example:
        >>> tokenizer
        Tokenizer(method='invariant_statistics', sizes=[10, 20])
    """

    recipe: Recipe
    encoder: Encoder
    lexicons: Mapping[int, Lexicon]
    """The whole body's, like `encoder`."""
    place: Device
    """Where the encoder is. For one that was loaded without torch, what was asked for; `device` settles that."""
    parts: Mapping[str, Channel] = field(default_factory=dict)
    familiarity: Familiarity | None = None
    """None in one that was saved before format 3."""

    @classmethod
    @gathered()
    def fit(
        cls,
        corpus: Motion,
        *overrides: str,
        method: str | None = None,
        sizes: Sequence[int] | None = None,
        size: str | None = None,
        parts: Any = None,
        seed: int | None = None,
        fps: float | None = None,
        layout: str | None = None,
        device: Device = "auto",
        on_progress: OnProgress | None = None,
        needs: Mapping[str, Tokenizer] | None = None,
        **settings: Any,
    ) -> Tokenizer:
        """Learns actons from a corpus's train split, or from all of it where it has none. Labels are never read.

        Args:
            corpus: Any motion, such as a folder or a list of arrays of shape (frames, joints, 2 or 3).
            *overrides: Settings as on the command line, such as "train.steps=100". Keywords win over them.
            method: The encoder: a built-in name such as "tan", or "module:Class". None is "invariant_statistics".
            sizes: The number of actons in each lexicon. None is 10, 20, ..., 150, as far as the motion supports.
            size: The encoder's preset: "tiny", "small" or "paper". None is "paper" on a GPU, and otherwise "small".
            parts: Body parts that get actons of their own, such as ["arms", "legs"].
            seed: For training and clustering. None is 0.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            device: "auto", "cpu", "cuda" or "cuda:N".
            on_progress: Is called with the training steps done and their total.
            needs: By role, the models that the method builds on, such as LAC's "generator". Any that is not given is
                first fitted on this corpus.
            **settings: Any other setting of docs/settings.md, such as dims=2 or train={"steps": 100}, and the other
                hints of `acton.load`.

        Returns:
            The fitted tokenizer.

        Raises:
            ActonError: A setting is wrong, a recording can't be read, or there is too little motion.

        Example:
            >>> acton.Tokenizer.fit(arrays[:4], sizes=[10], fps=30, layout="coco17")
            Tokenizer(method='invariant_statistics', sizes=[10])
        """
        from acton.fitting import fit_method, training_motion
        from acton.hardware import pick_device

        chosen = pick_device(device)
        preset = {"size": "paper" if chosen.type == "cuda" else "small"}
        usual = {"method": method, "size": size, "parts": parts, "seed": seed, "fps": fps, "layout": layout}
        keywords = nested(settings | without_none(usual | {"lexicon.sizes": sizes}))
        hints, others = split_hints(merged(preset, parse_overrides(overrides), keywords))
        recipe = Recipe.resolve(others)
        takes, stretches = load_corpus(corpus, **hints).training_takes(), cache(Body.stretches)
        body = recipe.body_for([take.recording for take in takes])
        recipe.lexicon.sizes_for(sum(map(len, training_motion(body, takes, stretches).motions)), body.rate)
        unwanted = set(needs or ()) - set(recipe.method_class.needs(recipe.model_config))
        require(not unwanted, f"method={recipe.method}, with these settings, takes no {min(unwanted, default='')}.")
        # `to` moves a module in place, which would part the caller's tokenizer from its own device.
        given = {
            role: other.method if other.device == chosen else deepcopy(other.method).to(chosen)
            for role, other in (needs or {}).items()
        }
        fitted = fit_method(recipe, takes, chosen, given, on_progress, stretches)
        return cls.from_takes(recipe, fitted, takes, chosen, stretches)

    @classmethod
    def from_takes(
        cls,
        recipe: Recipe,
        method: Method,
        takes: Sequence[Take],
        device: torch.device,
        stretches: Stretches | None = None,
    ) -> Tokenizer:
        """Builds every channel of a method that is already fitted."""
        from acton.fitting import part_method, training_motion

        stretches = stretches or cache(Body.stretches)
        motions, performers, _ = training_motion(method.body, takes, stretches)
        whole, parts = Channel(method).with_lexicons(motions, recipe.lexicon, recipe.seed, device), {}
        same_sizes = replace(recipe.lexicon, sizes=list(whole.lexicons))
        of_parts = training_motion(part_body(method.body), takes, stretches).motions if recipe.parts else []
        for name, joints in recipe.parts.items():
            with error_context(f"the part {name}"):
                moves = set(joints) - set(method.body.ignored) and ever_moves(of_parts, joints)
                require(moves, "it never moves in the training recordings; leave it out.")
                part = Channel(part_method(recipe, method, joints, takes, device, stretches), joints)
                parts[name] = part.with_lexicons(of_parts, same_sizes, recipe.seed, device)
        familiarity = Familiarity.fit(motions, performers, method.body, recipe.seed)
        return cls(recipe, method, whole.lexicons, device, parts, familiarity)

    @classmethod
    def from_method(
        cls, recipe: Recipe, method: Method, recordings: Sequence[Recording], device: torch.device
    ) -> Tokenizer:
        """Builds the whole body's lexicons alone."""
        from acton.fitting import training_motion

        motions = training_motion(method.body, list(map(Take, recordings))).motions
        whole = Channel(method).with_lexicons(motions, recipe.lexicon, recipe.seed, device)
        return cls(replace(recipe, parts=None), method, whole.lexicons, device)

    @classmethod
    def load(cls, folder: str | PathLike[str], device: Device = "auto") -> Tokenizer:
        """Opens a tokenizer that `save` or `acton fit` wrote, in this release or an earlier one.

        Args:
            folder: Where it was saved.
            device: "auto", "cpu", "cuda" or "cuda:N".

        Returns:
            A tokenizer that gives the same tokens as the one saved.

        Raises:
            ActonError: The folder holds no tokenizer, is damaged, or needs a newer release.

        Example:
            >>> tokenizer.save("model")
            >>> acton.Tokenizer.load("model").sizes
            [10, 20]
        """
        recipe, channels, familiarity, place = read_model(Path(folder), device)
        whole = channels.pop(WHOLE_BODY)
        return cls(recipe, whole.encoder, whole.lexicons, place, channels, familiarity)

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Saves it as a folder of JSON and safetensors, whole or not at all.

        Args:
            folder: A new or empty folder.
            overwrite: Whether to replace a tokenizer that is there. Other files are never deleted.

        Raises:
            ActonError: The folder is in use, or can't be written.

        Example:
            >>> tokenizer.save("model", overwrite=True)
        """
        check_writable(Path(folder), overwrite)
        write_model(Path(folder), self.recipe, {name: self.channel(name) for name in self.channels}, self.familiarity)

    @gathered()
    def with_sizes(
        self, corpus: Motion, sizes: Sequence[int], *, fps: float | None = None, layout: str | None = None, **hints: Any
    ) -> Tokenizer:
        """Adds lexicons of other sizes, without training again. The existing lexicons and their ids stay as they are.

        Args:
            corpus: The motion to cluster; its train split, if it has one. The corpus of the fit gives the lexicons that
                the fit would have given.
            sizes: The number of actons in each new lexicon. A size that it has already is left alone.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            A tokenizer with the old sizes and the new. Where no `k` is given it takes the size nearest 100, which may
            now be a new one.

        Raises:
            ActonError: A size is below 2, or too large for this motion.

        Example:
            >>> tokenizer.with_sizes(corpus, [15]).sizes
            [10, 15, 20]
        """
        from acton.fitting import training_motion

        lexicon = replace(self.recipe.lexicon, sizes=list(sizes))
        takes, stretches = load_corpus(corpus, fps=fps, layout=layout, **hints).training_takes(), cache(Body.stretches)
        if not (new := sorted(set(sizes) - set(self.sizes))):
            return self
        channels = {}
        for name in self.channels:
            old = self.channel(name)
            motions = training_motion(old.body, takes, stretches).motions
            built = old.with_lexicons(motions, replace(lexicon, sizes=new), self.recipe.seed, self.device)
            channels[name] = replace(old, lexicons=dict(sorted({**old.lexicons, **built.lexicons}.items())))
        whole = channels.pop(WHOLE_BODY)
        recipe = replace(self.recipe, lexicon=replace(lexicon, sizes=list(whole.lexicons)))
        return replace(self, recipe=recipe, lexicons=whole.lexicons, parts=channels)

    @cached_property
    def device(self) -> torch.device:
        from acton.hardware import pick_device

        return pick_device(self.place) if isinstance(self.place, str) else self.place

    @cached_property
    def method(self) -> Method:
        """The encoder as a torch module."""
        return self.encoder.as_method(self.device)

    @property
    def channels(self) -> list[str]:
        return [WHOLE_BODY, *self.parts]

    def channel(self, name: str = WHOLE_BODY) -> Channel:
        advice = "" if self.parts else "; fit one with parts=[arms,legs,trunk] for more"
        require(
            name.lower() in self.channels, f"channel={name}: this tokenizer has {', '.join(self.channels)}{advice}."
        )
        return self.parts.get(name.lower()) or Channel(self.encoder, (), self.lexicons)

    @property
    def sizes(self) -> list[int]:
        return list(self.lexicons)

    def choose_size(self, k: int | None) -> int:
        """`k` if there is such a lexicon; for None, the size nearest 100."""
        require(self.lexicons, "this model has no lexicons, since its variant had tokens=false.")
        if k is None:
            return min(self.sizes, key=lambda size: abs(size - USUAL_SIZE))
        if k not in self.lexicons:
            raise ActonError(f"k={k}: this tokenizer has lexicons of {', '.join(map(str, self.sizes))} actons.")
        return k

    def phrases(self, k: int | None = None) -> Phrasebook:
        """Gives the phrases of one of the whole body's lexicons: runs of actons that recur.

        Args:
            k: The size of the lexicon. None takes the one nearest 100.

        Returns:
            A phrasebook, whose `spellings` are each phrase's actons. Its length is the number of phrase ids.

        Raises:
            ActonError: There is no such lexicon, or it was saved before there were phrases.

        Example:
            >>> tokenizer.phrases(10).spellings[3]
            (3,)
        """
        if (phrases := self.lexicons[self.choose_size(k)].phrases) is None:
            raise ActonError("this tokenizer was saved without phrases, by an earlier release; fit it again.")
        return phrases

    def check_tokens(self, k: int | None, channel: str, level: str) -> None:
        """Refuses what `tokenize` would, before any motion is read."""
        require(level.lower() in ("actons", "phrases"), f"level={level}: expected actons or phrases.")
        self.choose_size(k)
        is_part = bool(self.channel(channel).joints)
        if level.lower() == "phrases":
            require(not is_part, f"channel={channel}: phrases are of the whole body, and a part has actons only.")
            self.phrases(k)

    @gathered()
    def tokenize(
        self,
        motion: Motion,
        k: int | None = None,
        channel: str = WHOLE_BODY,
        level: str = "actons",
        *,
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> pd.DataFrame:
        """Cuts motion into segments, each an instance of one acton. In a notebook they draw as a timeline.

        Args:
            motion: One recording or many, in any form. They are read a few at a time.
            k: The size of the lexicon. None takes the one nearest 100.
            channel: "body", or one of the parts that the tokenizer was fitted with.
            level: "actons", or "phrases" for recurring runs of the whole body's actons.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            A row per segment: name, start, end, acton, start_seconds, end_seconds, person, distance, unlikeness and k.
            Frames are the source's, from 0, with the end excluded. For phrases, `phrase` and its `actons` replace
            `acton`, and the table ends at `person`.

        Raises:
            ActonError: A recording can't be read or lacks joints, or there is no such lexicon, channel or level.

        Example:
            >>> segments = tokenizer.tokenize(arrays[0], k=10, fps=30, layout="coco17")
            >>> segments["end"].tolist()[-1] == len(arrays[0])
            True
        """
        self.check_tokens(k, channel, level)
        size = self.choose_size(k)
        recordings = resolve(motion, dict(hints, fps=fps, layout=layout)).recordings()
        transcripts = self.each(partial(self.transcript, size=size, channel=channel), recordings)
        return with_timeline(self.table(transcripts, size, level))

    def sequences(
        self,
        motion: Motion,
        k: int | None = None,
        channel: str = WHOLE_BODY,
        level: str = "actons",
        *,
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> list[TokenSequence]:
        """Gives tokens and their durations as plain lists, ready for a language model.

        Args:
            motion: One recording or many, in any form.
            k: The size of the lexicon. None takes the one nearest 100.
            channel: "body", or one of the parts that the tokenizer was fitted with.
            level: "actons", with ids below K, or "phrases", with ids below `len(tokenizer.phrases(k))`.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            A dict for each person of each recording, and another after each gap in tracking. It has `name`, `person`,
            `start` (a frame), and three lists of one length: `tokens`, `durations` in frames, and `seconds`.

        Raises:
            ActonError: As for `tokenize`.

        Example:
            >>> [sequence] = tokenizer.sequences(recording, k=10)
            >>> sum(sequence["durations"]) == recording.frames
            True
        """
        return token_sequences(self.tokenize(motion, k, channel, level, fps=fps, layout=layout, **hints))

    @gathered()
    def frame_actons(
        self,
        motion: Motion,
        k: int | None = None,
        channel: str = WHOLE_BODY,
        *,
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> np.ndarray | dict[str, np.ndarray]:
        """Gives each frame's acton.

        Args:
            motion: One recording or many, in any form.
            k: The size of the lexicon. None takes the one nearest 100.
            channel: "body", or one of the parts that the tokenizer was fitted with.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            (people, source frames) int32, with -1 where the person was not tracked. For a folder, corpus, list or dict,
            however few it holds, a dict of those by each recording's name.

        Raises:
            ActonError: As for `tokenize`.

        Example:
            >>> tokenizer.frame_actons(arrays[0][:90], fps=30, layout="coco17").shape
            (1, 90)
        """
        self.check_tokens(k, channel, "actons")
        size, inputs = self.choose_size(k), resolve(motion, dict(hints, fps=fps, layout=layout))
        return inputs.each(lambda recording: self.transcript(recording, size, channel).actons)

    @gathered()
    def embed(
        self,
        motion: Motion,
        k: int | None = None,
        channel: str = WHOLE_BODY,
        *,
        pooling: str = "mean",
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> np.ndarray:
        """Gives one vector for each recording, over all of its tracked frames and people.

        Args:
            motion: One recording or many, in any form.
            k: The size of the lexicon, for a histogram. None takes the one nearest 100.
            channel: "body", or one of the parts that the tokenizer was fitted with.
            pooling: "mean" for the mean of the frame features, or "histogram" for the share of time in each acton.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            (recordings, features) or (recordings, K) float32, in the order of `acton.load_corpus(motion).names`.

        Raises:
            ActonError: As for `tokenize`, or a recording has no frame with a whole body.

        Example:
            >>> tokenizer.embed(corpus, k=10, pooling="histogram").shape
            (16, 10)
        """
        chosen, size, by_mean = self.channel(channel), self.choose_size(k), check_pooling(pooling) == "mean"

        def vector_of(recording: Recording) -> np.ndarray:
            if by_mean:
                total, frames = self._feature_sum(recording, chosen)
            else:
                actons = self.transcript(recording, size, channel).actons
                total = np.bincount(actons[actons != NO_ACTON], minlength=size)
                frames = int(total.sum())
            require(frames, f"{recording.origin}: no frame has a whole body.")
            return total / frames

        vectors = list(self.each(vector_of, resolve(motion, dict(hints, fps=fps, layout=layout)).recordings()))
        width = chosen.lexicons[size].centroids.shape[1] if by_mean else size
        return np.array(vectors, np.float32).reshape(-1, width)

    def _feature_sum(self, recording: Recording, chosen: Channel) -> tuple[np.ndarray, int]:
        """With the number of frames, at the model's rate. A long recording's features are never held at once."""
        total, frames = np.zeros(1), 0
        for stretch in chosen.body.stretches(recording):
            for piece in chosen.encode(stretch.motion, self.place, recording.origin):
                total, frames = total + piece.sum(0, dtype=np.float64), frames + len(piece)
        return total, frames

    def each(self, work: Callable[[Any], Any], recordings: Iterable[Any]) -> Iterator[Any]:
        """As `map`, for work that tokenizes a recording: several at once, where that suits the encoder."""
        return self.encoder.each(work, recordings, self.place)

    def table(self, transcripts: Iterable[Transcript], size: int, level: str = "actons") -> pd.DataFrame:
        """What `tokenize` gives."""
        table = segment_table if level.lower() == "actons" else self.phrases(size).table
        return table(transcripts).assign(k=size)

    def transcript(self, recording: Recording, size: int, channel: str = WHOLE_BODY) -> Transcript:
        """Each source frame's acton, with a notice if the motion is of a kind that the model does not know."""
        transcript = self.transcribe(recording, [size], channel)[size]
        if transcript.unlikeness is not None:
            unlike, tracked = np.count_nonzero(transcript.unlikeness > UNLIKE), np.count_nonzero(transcript.actons >= 0)
            if 2 * unlike > tracked:
                notice = "of it is unlike the motion that the model was fitted on, so its actons may mean little"
                notify(recording.origin, f"{unlike / tracked:.0%} {notice}")
        return transcript

    def transcribe(
        self,
        recording: Recording,
        sizes: Sequence[int],
        channel: str = WHOLE_BODY,
        keep: Any = None,
        rated: bool = True,
    ) -> dict[int, Transcript]:
        """Each source frame's acton under several lexicons, for the price of one encoding.

        `keep` is a list that gets the features too, in consecutive pieces at the model's rate. Unless it is `rated`,
        how unlike the training motion it is goes unmeasured.
        """
        chosen = self.channel(channel)
        shape = (len(sizes), recording.people, recording.frames)
        actons, squares = np.full(shape, NO_ACTON, np.int32), np.zeros(shape, np.float32)
        body, known = chosen.body, self.familiarity if rated and not chosen.joints else None
        unlikeness = np.zeros(shape[1:], np.float32)
        for stretch in body.stretches(recording):
            lexicons, where = (
                [chosen.lexicons[size] for size in sizes],
                np.s_[stretch.person, stretch.start : stretch.end],
            )
            if body.is_still(stretch.motion):  # an encoder may still see time pass
                lexicons = [replace(lexicon, penalty=np.inf, lag=None) for lexicon in lexicons]
            pieces: Iterable[np.ndarray] = chosen.encode(stretch.motion, self.place, recording.origin)
            if keep is not None:
                keep += (pieces := list(pieces))
            for index, decoded in enumerate(decode(pieces, lexicons)):
                actons[index][where], squares[index][where] = map(stretch.at_source_rate, decoded)
            if known:
                unlikeness[where] = stretch.at_source_rate(known.unlikeness(stretch.motion, body))
        first, fps = recording.source.first_person, recording.playback_fps
        return {
            size: Transcript(recording.name, fps, actons[i], squares[i], first, unlikeness if known else None)
            for i, size in enumerate(sizes)
        }

    @overload
    def features(
        self,
        recording: Recording | np.ndarray | torch.Tensor,
        channel: str = ...,
        *,
        fps: float | None = ...,
        layout: str | None = ...,
        **hints: Any,
    ) -> np.ndarray: ...
    @overload
    def features(
        self, recording: Motion, channel: str = ..., *, fps: float | None = ..., layout: str | None = ..., **hints: Any
    ) -> np.ndarray | dict[str, np.ndarray]: ...
    @gathered()
    def features(
        self,
        recording: Motion,
        channel: str = WHOLE_BODY,
        *,
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> np.ndarray | dict[str, np.ndarray]:
        """Gives the encoder's vector for each frame.

        Args:
            recording: One recording or many, in any form.
            channel: "body", or one of the parts that the tokenizer was fitted with.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            (people, source frames, features) float32, with NaN where the person was not tracked. For a folder, corpus,
            list or dict, however few it holds, a dict of those by each recording's name.

        Raises:
            ActonError: A recording can't be read or lacks joints, or the encoder's output is not finite.

        Example:
            >>> features = tokenizer.features([arrays[0][:90], arrays[1]], fps=30, layout="coco17")
            >>> list(features), features["array_0"].shape[:2]
            (['array_0', 'array_1'], (1, 90))
        """
        chosen, inputs = self.channel(channel), resolve(recording, dict(hints, fps=fps, layout=layout))
        return inputs.each(lambda one: self._features(one, chosen))

    def _features(self, recording: Recording, chosen: Channel) -> np.ndarray:
        width = chosen.lexicons[self.choose_size(None)].centroids.shape[1]
        features = np.full((recording.people, recording.frames, width), np.nan, np.float32)
        for stretch in chosen.body.stretches(recording):
            encoded = np.concatenate(list(chosen.encode(stretch.motion, self.place, recording.origin)))
            features[stretch.person, stretch.start : stretch.end] = stretch.at_source_rate(encoded)
        return features

    def __repr__(self) -> str:
        parts = f", parts={list(self.parts)}" if self.parts else ""
        return f"Tokenizer(method={self.recipe.method!r}, sizes={self.sizes}{parts})"
