"""Takes that are copies of one another: trimmed, turned, retimed, mirrored or on another rig.

Two performances of one movement differ in detail, such as how the resting limbs sway. A copy has the same detail.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from acton.methods.statistics import speeds_of, windowed
from acton.motion.body import poses_at
from acton.motion.limbs import LIMBS, OTHER_BONE
from acton.tasks.search.features import UNIT
from acton.tasks.search.warping import subsequence_matches

RATE = 15.0
"""Steps a second."""
PAIRS = list(combinations(range(LIMBS), 2))
"""Rigs agree on where the limbs point, and not on the trunk."""
FIRSTS, SECONDS = np.transpose(PAIRS)
OTHER_PAIR = [PAIRS.index((min(a, b), max(a, b))) for a, b in np.take(OTHER_BONE, PAIRS)]
PASSAGES, PASSAGE_STEPS, SHORTEST_STEPS = 3, 60, 5
PROBE_RADIUS, PROBE_STRIDE, PROBE_WIDTH, PROBE_NEIGHBOURS, PROBED = 4, 2, 12, 8, 3
ROUGH_MISFIT, ROUGH_OFFSET = 0.3, 0.12
"""A match by whole steps is looked into if it is within this share of the passage's spread, plus this."""
MOST_MISFIT, MOST_OFFSET = 0.2, 0.15
"""What a copy may leave unexplained: a share of each cosine's deviation, and a constant."""
STILL, FAINT = 0.002, 0.008
"""Deviations of a cosine. The first is no motion, and any above the second counts as much as the largest."""
TIMING_RADIUS, TIMING_ROUNDS, MARGIN_STEPS = 15, 4, 8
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


def outline_of(bones: np.ndarray) -> np.ndarray:
    """(steps, bones, dims) directions -> the cosines between PAIRS, which no turn, tilt or build changes."""
    return np.asarray((bones @ bones.mT)[:, FIRSTS, SECONDS], np.float16, order="C")


def _in_mirror(outline: np.ndarray) -> np.ndarray:
    return outline.take(OTHER_PAIR, 1)


def find_copies(outlines: Sequence[np.ndarray], alike: np.ndarray, preferred: Sequence[bool]) -> dict[int, Copy]:
    """By each copy's place. Of a family, the original is an untrimmed take: a `preferred` one, or else the first.

    `alike` is (takes, 2, some): the takes nearest each one as a whole, and then those nearest its mirror image.
    """
    passages = [_passages(outline) for outline in outlines]
    codes = [_bytes(outline) for outline in outlines]
    hosts: list[dict[int, Match]] = [{} for _ in outlines]
    for take, suspects in enumerate(_suspects(outlines, alike)):
        for other, is_mirrored in suspects:
            if other not in hosts[take] and (
                tempo := _tempo_within(passages[take], is_mirrored, outlines[take], outlines[other], codes[other])
            ):
                hosts[take][other] = Match(tempo, is_mirrored)
    return _originals(hosts, [len(outline) for outline in outlines], preferred)


def _passages(outline: np.ndarray) -> list[slice]:
    """The liveliest few seconds of the take's beginning, middle and end."""
    steps = len(outline)
    count, length = min(max(round(steps / PASSAGE_STEPS), 1), PASSAGES), min(PASSAGE_STEPS, steps)
    speeds = np.abs(np.diff(outline.astype(np.float32), axis=0, prepend=outline[:1])).sum(1)
    path = np.append(0, np.cumsum(speeds))
    moved = path[length:] - path[:-length]
    starts = [part[moved[part].argmax()] for part in np.array_split(np.arange(len(moved)), min(count, len(moved)))]
    return [slice(start, start + length) for start in starts]


def _suspects(outlines: Sequence[np.ndarray], alike: np.ndarray) -> Iterator[list[tuple[int, bool]]]:
    """For each take, the few that may hold it, and whether in a mirror. A trimmed one is traced by single poses."""
    poses, probes = [], []
    for outline in outlines:
        poses.append(windowed(outline.astype(np.float32), PROBE_RADIUS, PROBE_RADIUS, PROBE_STRIDE))
        # Odd poses, since a common one is in every take, and away from the ends, where the window is cut short.
        oddness = np.abs(poses[-1] - poses[-1].mean(0)).sum(1)
        edge = min(PROBE_RADIUS // PROBE_STRIDE + 1, (len(oddness) - 1) // 2)
        parts = np.array_split(np.arange(edge, len(oddness) - edge), PASSAGES)
        probes.append(poses[-1][[part[oddness[part].argmax()] if len(part) else edge for part in parts]])
    owners, every = np.repeat(np.arange(len(poses)), [len(each) for each in poses]), np.concatenate(poses)
    sample = every[:: len(every) // 20_000 + 1]
    centred = sample - sample.mean(0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -PROBE_WIDTH:]
    tree, asked = KDTree(every @ axes, balanced_tree=False), np.concatenate(probes)
    count = min(PROBE_NEIGHBOURS, len(every))
    distances, rows = tree.query(np.stack([asked, _in_mirror(asked)]) @ axes, range(1, count + 1), eps=1)
    distances, found = (each.reshape(2, len(poses), -1).swapaxes(0, 1) for each in (distances, owners[rows]))
    for take in range(len(poses)):
        sides, columns = np.unravel_index(np.argsort(distances[take], axis=None), distances[take].shape)
        traced = zip(found[take][sides, columns].tolist(), (sides == 1).tolist(), strict=True)
        nearest = [suspect for suspect in dict.fromkeys(traced) if suspect[0] != take][:PROBED]
        whole = [(other, bool(side)) for side in range(2) for other in alike[take, side].tolist() if other != take]
        yield sorted({*whole, *nearest}, key=lambda suspect: suspect[::-1])


def _tempo_within(
    passages: Sequence[slice], is_mirrored: bool, outline: np.ndarray, host: np.ndarray, codes: np.ndarray
) -> float:
    """0 unless every passage of the outline is in the host."""
    if len(outline) > 2 * len(host) + 2:
        return 0
    tempos = []
    for passage in passages:
        query = outline[passage].astype(np.float32)
        query = _in_mirror(query) if is_mirrored else query
        if len(query) < SHORTEST_STEPS or (spread := np.sqrt(query.var(0).sum())) < STILL * np.sqrt(len(PAIRS)):
            # With so little to go by, only the very same frames will do.
            same = len(outline) == len(host) and np.abs(query - host[passage]).max() < STILL
            tempo = float(same)
        else:
            tempo = _tempo_of(query, spread, host, codes)
        if not tempo:
            return 0
        tempos.append(tempo)
    return float(np.median(tempos))


def _tempo_of(query: np.ndarray, spread: float, host: np.ndarray, codes: np.ndarray) -> float:
    """0 unless the query is in the host."""
    sums, starts = subsequence_matches(_bytes(query), codes, np.arange(len(codes)), np.zeros(len(codes), bool))
    end = sums.argmin()
    if sums[end] / len(query) / UNIT > ROUGH_MISFIT * spread + ROUGH_OFFSET:
        return 0
    # Warping by whole steps could hide a difference of detail. A smooth change of timing can't.
    first, last = max(starts[end] - MARGIN_STEPS, 0), end + MARGIN_STEPS
    near = host[first : last + 1].astype(np.float32)[..., None]
    times, speeds = np.linspace(starts[end], end, len(query)) - first, speeds_of(near[..., 0], 1.0)[..., None]
    trust = 1 / (query.var(0) + FAINT**2)
    for _ in range(TIMING_ROUNDS):
        gaps, pace = query - poses_at(near, times)[..., 0], poses_at(speeds, times)[..., 0]
        terms = np.stack([(gaps - gaps.mean(0)) * pace @ trust, pace * pace @ trust], 1)
        pull, stiffness = windowed(terms, TIMING_RADIUS, TIMING_RADIUS, 1).T
        times = np.clip(times + pull / (stiffness + 1e-3), 0, len(near) - 1)
    gaps = (query - poses_at(near, times)[..., 0])[1:-1]
    offset, gaps, bends = np.sqrt(np.mean(gaps.mean(0) ** 2)), gaps - gaps.mean(0), np.diff(query, 2, 0)
    # Retiming blurs one of the two a little more, which adds a multiple of its second differences.
    gaps -= bends * ((gaps * bends).sum(0) @ trust / ((bends * bends).sum(0) @ trust + 1e-9))
    misfit = np.sqrt(gaps.var(0) @ trust / (query.var(0) @ trust))
    if misfit > MOST_MISFIT or offset > MOST_OFFSET:
        return 0
    return max(float(np.polyfit(np.arange(len(query)), times, 1, w=np.sqrt(terms[:, 1]) + 1e-3)[0]), 0)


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


def _bytes(outline: np.ndarray) -> np.ndarray:
    return (outline * np.float32(UNIT)).round().astype(np.int8)
