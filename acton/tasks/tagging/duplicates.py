"""Takes that are copies of one another: trimmed, turned, retimed, mirrored or on another rig.

Two performances of one movement differ in detail, such as how the resting limbs sway. A copy has the same detail.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, takewhile
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from acton.methods.statistics import speeds_of, windowed
from acton.motion.body import poses_at, resampled
from acton.motion.limbs import CORE_BONES, LIMBS, OTHER_BONE
from acton.tasks.search.warping import subsequence_matches

RATE = 15.0
"""Steps a second."""
PAIRS = list(combinations(range(LIMBS), 2))
"""Rigs agree on where the limbs point, and not on the trunk."""
FIRSTS, SECONDS = np.transpose(PAIRS)
OTHER_PAIR = np.array([PAIRS.index((min(a, b), max(a, b))) for a, b in np.take(OTHER_BONE, PAIRS)])
OF_ARMS = np.array([all("arm" in list(CORE_BONES)[bone] for bone in pair) for pair in PAIRS])
LEGS_MISFIT, ARMS_STRICTNESS = 0.8, 2.5
"""Retargeting bends the legs to keep the feet planted. The arms alone will then do, if they fit so much better."""
BYTE = 127
PROBES, PROBE_RADIUS, PROBE_STRIDE, PROBE_WIDTH, PROBE_NEIGHBOURS, PROBED = 3, 4, 2, 12, 8, 3
MOST_EXCESS = 0.1
"""How far a copy's cosines may leave the range of its original's, as a root mean square."""
PASSAGES, PASSAGE_STEPS, SHORTEST_STEPS = 3, 60, 5
ROUGH_MISFIT, ROUGH_OFFSET = 0.3, 0.12
"""A match by whole steps is looked into if it is within this share of the passage's spread, plus this."""
MOST_MISFIT, MOST_OFFSET = 0.2, 0.15
"""What a copy may leave unexplained: a share of each cosine's deviation, and a constant."""
MEAN_MISFIT = 0.13
"""Over several passages. A practised dancer comes within MOST_MISFIT."""
RETIMING_SLACK = 0.7
"""Both grow with the logarithm of the tempo, since a much quicker copy loses detail."""
STILL, FAINT = 0.002, 0.008
"""Deviations of a cosine. The first is no motion, and any above the second counts as much as the largest."""
TIMING_RADIUS, TIMING_ROUNDS, MARGIN_STEPS = 15, 4, 8
STRETCHED = (1.7, 4.2)
"""Warping reaches only twice the length, so a take is also slowed to that of one this many times as long."""
WHOLE_SHARE, SAME_TEMPO = 0.95, 0.03


class Copy(NamedTuple):
    original: int
    changes: tuple[str, ...]
    """Those of trimmed, retimed and mirrored that are true of it."""


class Match(NamedTuple):
    """All of one take lies within another."""

    tempo: float
    """The other's steps for each of its own."""
    is_mirrored: bool


class Fit(NamedTuple):
    """Step i of a take is step `origin + tempo * i` of another."""

    tempo: float
    origin: float
    misfit: float


@dataclass(frozen=True, eq=False)
class Passage:
    cosines: np.ndarray
    start: int = 0

    @cached_property
    def variances(self) -> np.ndarray:
        return np.asarray(self.cosines.var(0))

    @cached_property
    def spread(self) -> float:
        return float(self.variances.sum()) ** 0.5

    @property
    def moves(self) -> bool:
        return len(self.cosines) >= SHORTEST_STEPS and self.spread**2 > len(self.variances) * STILL**2

    @cached_property
    def arms(self) -> Passage:
        return Passage(self.cosines.compress(OF_ARMS, 1), self.start)

    @cached_property
    def mirrored(self) -> Passage:
        return Passage(self.cosines.take(OTHER_PAIR, 1), self.start)

    @cached_property
    def codes(self) -> np.ndarray:
        return (self.cosines * BYTE).round().astype(np.int8)


def outline_of(bones: np.ndarray) -> np.ndarray:
    """(steps, bones, dims) directions -> the cosines between PAIRS, which no turn, tilt or build changes."""
    return np.ascontiguousarray((bones @ bones.mT)[:, FIRSTS, SECONDS], np.float32)


def find_copies(outlines: Sequence[np.ndarray], alike: np.ndarray, preferred: Sequence[bool]) -> dict[int, Copy]:
    """By each copy's place. Of a family, the original is an untrimmed take: a `preferred` one, or else the first.

    `alike` is (takes, 2, some): the takes nearest each one as a whole, and then those nearest its mirror image.
    """
    wholes, hosts = list(map(Passage, outlines)), [dict[int, Match]() for _ in outlines]
    ranges = np.array([(-outline.min(0), outline.max(0)) for outline in outlines])
    for take, traced in enumerate(_traced(outlines)):
        passages, own = list[Passage](), (ranges[take], ranges[take][:, OTHER_PAIR])
        nearest = [(side, host) for side in (0, 1) for host in alike[take, side].tolist()]
        for side, host in sorted({*traced, *nearest}):
            excess = np.maximum(own[side] - ranges[host], 0)
            if host in hosts[take] or np.vdot(excess, excess) > excess.size * MOST_EXCESS**2:
                continue
            outline, ratio = outlines[take], len(outlines[host]) / len(outlines[take])
            passages = passages or _passages(outline)
            tempo = _tempo_within(passages, side, len(outline), wholes[host])
            if not tempo and STRETCHED[0] < ratio < STRETCHED[1] and (side, host) in nearest:
                slowed = resampled(outline[..., None], 1 / ratio)[..., 0]
                tempo = ratio * _tempo_within(_passages(slowed), side, len(slowed), wholes[host])
            if tempo:
                hosts[take][host] = Match(tempo, bool(side))
    return _originals(hosts, [len(outline) for outline in outlines], preferred)


def _traced(outlines: Sequence[np.ndarray]) -> list[list[tuple[int, int]]]:
    """For each take, the few that share its oddest poses, as (1 if in a mirror, take). These survive trimming."""
    poses, probes = [windowed(outline, PROBE_RADIUS, PROBE_RADIUS, PROBE_STRIDE) for outline in outlines], []
    for own in poses:
        edge = min(PROBE_RADIUS // PROBE_STRIDE, (len(own) - 1) // 2)  # where the window is cut short
        inner = own[edge : len(own) - edge]
        probes.append(inner[_peaks(np.abs(inner - inner.mean(0)).sum(1), PROBES)])
    owners, every = np.repeat(np.arange(len(poses)), [len(own) for own in poses]), np.concatenate(poses)
    centred = every[:: len(every) // 20_000 + 1] - every.mean(0)
    axes, asked = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -PROBE_WIDTH:], np.concatenate(probes)
    tree, ranks = KDTree(every @ axes, balanced_tree=False), range(1, min(PROBE_NEIGHBOURS, len(every)) + 1)
    distances, rows = tree.query(np.stack([asked, asked[:, OTHER_PAIR]]) @ axes, ranks, eps=2)
    distances, found = (np.hstack(each.reshape(2, len(poses), -1)) for each in (distances, owners[rows]))
    order = distances.argsort(1, kind="stable")
    sides, takes = (order >= order.shape[1] // 2).astype(int).tolist(), np.take_along_axis(found, order, 1).tolist()
    return [
        [suspect for suspect in dict.fromkeys(zip(*ranked, strict=True)) if suspect[1] != take][:PROBED]
        for take, ranked in enumerate(zip(sides, takes, strict=True))
    ]


def _passages(outline: np.ndarray) -> list[Passage]:
    """The liveliest few seconds of the take's beginning, middle and end."""
    count, length = min(max(round(len(outline) / PASSAGE_STEPS), 1), PASSAGES), min(PASSAGE_STEPS, len(outline))
    path = np.append(0, np.abs(outline[1:] - outline[:-1]).sum(1).cumsum())
    starts = _peaks(path[length - 1 :] - path[: len(path) - length + 1], count)
    return [Passage(outline[start : start + length], start) for start in starts]


def _peaks(values: np.ndarray, count: int) -> list[int]:
    """Where each of `count` equal parts is greatest."""
    starts = [len(values) * part // count for part in range(count + 1)]
    return [start + int(values[start : max(end, start + 1)].argmax()) for start, end in pairwise(starts)]


def _tempo_within(passages: Sequence[Passage], side: int, steps: int, host: Passage) -> float:
    """0 unless all of a take's passages are in the host. `side` is 1 for their mirror images."""
    passages = [passage.mirrored for passage in passages] if side else passages
    telling = [each for each in passages if each.moves]
    if not telling:
        # With so little to go by, only the very same poses will do.
        gaps = host.cosines[: len(passages[0].cosines)]
        return float(steps == len(host.cosines) and np.abs(passages[0].cosines - gaps).max() < STILL)
    fits = list(takewhile(bool, (_close_fit(passage, host) for passage in telling)))
    if len(fits) < len(telling):
        return 0
    tempos, origins, misfits = np.array(fits).T
    if len(fits) > 1 and misfits.mean() > MEAN_MISFIT:
        return 0
    # Retiming may be uneven. In a loop, though, the passages may have been found in any cycle.
    overall = (origins[-1] - origins[0]) / steps + tempos[-1]
    return float(overall if tempos.min() <= overall <= tempos.max() else np.median(tempos))


def _close_fit(passage: Passage, host: Passage) -> Fit | None:
    fit = _fit(passage, host)
    is_near = fit and MEAN_MISFIT < fit.misfit < LEGS_MISFIT
    if fit and is_near and passage.arms.moves and (of_arms := _fit(passage.arms, host.arms)):
        fit = min(fit, of_arms._replace(misfit=ARMS_STRICTNESS * of_arms.misfit), key=lambda each: each.misfit)
    return fit if fit and fit.misfit <= MOST_MISFIT else None


def _fit(passage: Passage, host: Passage) -> Fit | None:
    """Where the passage lies best in the host. None if it is nowhere near."""
    query, steps = passage.cosines, len(host.cosines)
    sums, starts = subsequence_matches(passage.codes, host.codes, np.arange(steps), np.zeros(steps, bool))
    end = sums.argmin()
    if sums[end] / len(query) / BYTE > ROUGH_MISFIT * passage.spread + ROUGH_OFFSET:
        return None
    # Warping by whole steps could hide a difference of detail. A smooth change of timing, by Gauss-Newton, can't.
    first = max(starts[end] - MARGIN_STEPS, 0)
    near = host.cosines[first : end + MARGIN_STEPS + 1]
    with_speeds, trust = np.stack([near, speeds_of(near, 1.0)], 1), 1 / (passage.variances + FAINT**2)
    times = np.linspace(starts[end], end, len(query)) - first
    for _ in range(TIMING_ROUNDS):
        there, pace = poses_at(with_speeds, times).swapaxes(0, 1)
        gaps = query - there
        terms = np.stack([(gaps - gaps.mean(0)) * pace @ trust, pace * pace @ trust], 1)
        pull, stiffness = windowed(terms, TIMING_RADIUS, TIMING_RADIUS, 1).T
        times = np.clip(times + pull / (stiffness + 1e-3), 0, len(near) - 1)
    gaps = (query - poses_at(with_speeds, times)[:, 0])[1:-1]
    offset, gaps, bends = np.sqrt(np.mean(gaps.mean(0) ** 2)), gaps - gaps.mean(0), np.diff(query, 2, 0)
    # Retiming blurs one of the two a little more, which adds a multiple of its second differences.
    gaps -= bends * ((gaps * bends).sum(0) @ trust / ((bends * bends).sum(0) @ trust + 1e-9))
    own_times = passage.start + np.arange(len(query))
    tempo, origin = np.polyfit(own_times, first + times, 1, w=np.sqrt(terms[:, 1]) + 1e-3)
    blur = 1 + RETIMING_SLACK * abs(np.log(np.clip(tempo, 0.5, 2)))
    misfit = np.sqrt(gaps.var(0) @ trust / (passage.variances @ trust)) / blur
    return Fit(tempo, origin, misfit if tempo > 0 and offset <= MOST_OFFSET else np.inf)


def _originals(
    hosts: Sequence[Mapping[int, Match]], lengths: Sequence[int], preferred: Sequence[bool]
) -> dict[int, Copy]:
    # From each take to those that it holds, with whether those are trimmed.
    links: list[dict[int, tuple[Match, bool]]] = [{} for _ in hosts]
    is_trimmed = [False] * len(hosts)
    for take, found in enumerate(hosts):
        for host, match in found.items():
            trimmed = lengths[take] * match.tempo < WHOLE_SHARE * lengths[host] - 2
            links[host][take] = match, trimmed
            is_trimmed[take] |= trimmed
            if not trimmed:
                links[take].setdefault(host, (match._replace(tempo=1 / match.tempo), False))
    copies, seen = {}, set[int]()
    for original in sorted(range(len(hosts)), key=lambda take: (is_trimmed[take], not preferred[take])):
        if original in seen:
            continue
        seen.add(original)
        family = [(original, 1.0, False, False)]
        for member, tempo, is_mirrored, was_trimmed in family:
            for take, (match, trimmed) in links[member].items():
                if take not in seen:
                    seen.add(take)
                    family.append((take, tempo * match.tempo, is_mirrored ^ match.is_mirrored, was_trimmed or trimmed))
        for take, tempo, is_mirrored, trimmed in family[1:]:
            changes = {"trimmed": trimmed, "retimed": abs(tempo - 1) > SAME_TEMPO, "mirrored": is_mirrored}
            copies[take] = Copy(original, tuple(change for change, is_so in changes.items() if is_so))
    return copies
