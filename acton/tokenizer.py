"""The front door: fit, tokenize, save, load."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd
import torch

from acton.corpora.corpus import Take
from acton.corpora.loading import load_corpus
from acton.corpora.resolver import Motion, resolve
from acton.errors import ActonError, error_context
from acton.fitting import Stretches, fit_method, part_method, training_motion
from acton.hardware import pick_device
from acton.lexicon.channel import Channel
from acton.lexicon.familiarity import UNLIKE, Familiarity
from acton.lexicon.lexicon import Lexicon, decode
from acton.lexicon.phrases import Phrasebook
from acton.lexicon.transcript import NO_ACTON, Transcript, segment_table
from acton.methods.base import Method
from acton.methods.poses.isolation import ever_moves, part_body
from acton.model_folder import check_writable, read_model, write_model
from acton.motion.body import Body
from acton.motion.parts import WHOLE_BODY
from acton.motion.recording import Recording
from acton.notices import gathered, notify
from acton.readers.precedence import split_hints
from acton.recipe import Recipe
from acton.settings import merged, nested, parse_overrides, require

USUAL_SIZE = 100


@dataclass(frozen=True, eq=False, repr=False)
class Tokenizer:
    recipe: Recipe
    method: Method
    lexicons: Mapping[int, Lexicon]
    """The whole body's, like `method`."""
    device: torch.device
    parts: Mapping[str, Channel] = field(default_factory=dict)
    familiarity: Familiarity | None = None
    """None in one that was saved before format 3."""

    @classmethod
    @gathered()
    def fit(
        cls,
        corpus: Motion,
        *overrides: str,
        device: str = "auto",
        on_progress: Callable[[int, int], None] | None = None,
        needs: Mapping[str, Tokenizer] | None = None,
        **settings: Any,
    ) -> Tokenizer:
        """Fits on the corpus's train split, or on all of it where it has none. Labels are never read.

        `corpus` is whatever `load_corpus` takes, such as a folder or a list of arrays. Settings are the fields of
        `Recipe` and hints for reading, as words ("train.steps=100") or keywords (method="tcc", fps=30).
        `on_progress` is called with the training steps done and their total. `needs` are, by role, the models that
        the method builds on, such as LAC's "generator"; any that is not given is first fitted on this corpus.
        """
        chosen = pick_device(device)
        size = {"size": "paper" if chosen.type == "cuda" else "small"}
        hints, others = split_hints(merged(size, parse_overrides(overrides), nested(settings)))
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
        method = fit_method(recipe, takes, chosen, given, on_progress, stretches)
        return cls.from_takes(recipe, method, takes, chosen, stretches)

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
        motions = training_motion(method.body, list(map(Take, recordings))).motions
        whole = Channel(method).with_lexicons(motions, recipe.lexicon, recipe.seed, device)
        return cls(replace(recipe, parts=None), method, whole.lexicons, device)

    @classmethod
    def load(cls, folder: str | PathLike[str], device: str = "auto") -> Tokenizer:
        chosen = pick_device(device)
        recipe, channels, familiarity = read_model(Path(folder), chosen)
        whole = channels.pop(WHOLE_BODY)
        return cls(recipe, whole.method, whole.lexicons, chosen, channels, familiarity)

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        check_writable(Path(folder), overwrite)
        write_model(Path(folder), self.recipe, {name: self.channel(name) for name in self.channels}, self.familiarity)

    @property
    def channels(self) -> list[str]:
        return [WHOLE_BODY, *self.parts]

    def channel(self, name: str = WHOLE_BODY) -> Channel:
        advice = "" if self.parts else "; fit one with parts=[arms,legs,trunk] for more"
        require(
            name.lower() in self.channels, f"channel={name}: this tokenizer has {', '.join(self.channels)}{advice}."
        )
        return self.parts.get(name.lower()) or Channel(self.method, (), self.lexicons)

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
        """Of the whole body's lexicon of that size."""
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
        self, motion: Motion, k: int | None = None, channel: str = WHOLE_BODY, level: str = "actons", **hints: Any
    ) -> pd.DataFrame:
        """A row per acton instance: name, start, end, acton, start_seconds, end_seconds, person, distance, unlikeness.

        With level="phrases", a row per phrase instance, with `phrase` and its `actons` for `acton`, up to `person`.
        `motion` and `hints` are whatever `load_corpus` takes. Recordings are read a few at a time.
        """
        self.check_tokens(k, channel, level)
        size = self.choose_size(k)
        recordings = resolve(motion, hints).recordings()
        return self.table((self.transcript(one, size, channel) for one in recordings), size, level)

    def table(self, transcripts: Iterable[Transcript], size: int, level: str = "actons") -> pd.DataFrame:
        """What `tokenize` gives."""
        return segment_table(transcripts) if level.lower() == "actons" else self.phrases(size).table(transcripts)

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
        self, recording: Recording, sizes: Sequence[int], channel: str = WHOLE_BODY
    ) -> dict[int, Transcript]:
        """Each source frame's acton under several lexicons, for the price of one encoding."""
        chosen = self.channel(channel)
        shape = (len(sizes), recording.people, recording.frames)
        actons, squares = np.full(shape, NO_ACTON, np.int32), np.zeros(shape, np.float32)
        body, known = chosen.body, None if chosen.joints else self.familiarity
        unlikeness = np.zeros(shape[1:], np.float32)
        for stretch in body.stretches(recording):
            lexicons, where = (
                [chosen.lexicons[size] for size in sizes],
                np.s_[stretch.person, stretch.start : stretch.end],
            )
            if body.is_still(stretch.motion):  # an encoder may still see time pass
                lexicons = [replace(lexicon, penalty=np.inf, lag=None) for lexicon in lexicons]
            pieces = chosen.encode(stretch.motion, self.device, recording.origin)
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
        self, recording: Recording | np.ndarray | torch.Tensor, channel: str = ..., **hints: Any
    ) -> np.ndarray: ...
    @overload
    def features(self, recording: Motion, channel: str = ..., **hints: Any) -> np.ndarray | dict[str, np.ndarray]: ...
    @gathered()
    def features(
        self, recording: Motion, channel: str = WHOLE_BODY, **hints: Any
    ) -> np.ndarray | dict[str, np.ndarray]:
        """(people, source frames, features); NaN where the person was not tracked.

        Of a folder, corpus, list or dict, however few it holds, a dict of those by each recording's name.
        """
        chosen, inputs = self.channel(channel), resolve(recording, hints)
        features = {one.name: self._features(one, chosen) for one in inputs.recordings()}
        return next(iter(features.values())) if inputs.is_single else features

    def _features(self, recording: Recording, chosen: Channel) -> np.ndarray:
        width = chosen.lexicons[self.choose_size(None)].centroids.shape[1]
        features = np.full((recording.people, recording.frames, width), np.nan, np.float32)
        for stretch in chosen.body.stretches(recording):
            encoded = np.concatenate(list(chosen.encode(stretch.motion, self.device, recording.origin)))
            features[stretch.person, stretch.start : stretch.end] = stretch.at_source_rate(encoded)
        return features

    def __repr__(self) -> str:
        parts = f", parts={list(self.parts)}" if self.parts else ""
        return f"Tokenizer(method={self.recipe.method!r}, sizes={self.sizes}{parts})"
