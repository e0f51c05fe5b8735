"""Which columns of a table are which joint's coordinates."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from acton.errors import ActonError

FEWEST_JOINTS = 3
MEDIAPIPE_JOINTS = 33
MEDIAPIPE_LEGS = frozenset(range(23, 29))
CONFIDENCES = ("visibility", "vis", "v", "confidence", "conf", "c", "score", "likelihood", "probability", "prob", "p")

_PART = f"(?P<part>[xyz]|{'|'.join(CONFIDENCES)})"
_FILLER = r"(?:position|pos|coordinate|coord)"
SPELLINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<joint>.+?)(?:[\W_]*{_FILLER})?[\W_]+{_PART}(?:[\W_]*{_FILLER})?\W*",  # hip_x, Hips.pos.X, hip[x]
        rf"(?:{_FILLER}[\W_]*)?{_PART}[\W_]+(?P<joint>.+)",  # x_hip
        rf"(?P<joint>.+?){_FILLER}?{_PART}",  # HipX
        rf"{_PART}(?P<joint>.+)",  # x0, xHip
        rf"(?P<group>.+?[\W_]){_PART}[\W_]*(?P<joint>\d+)",  # pose_x0
    )
)
UNIT = re.compile(r"[\W_]+(?:in[\W_]+)?(mm|cm|m|px|pixels?|met(?:er|re)s?)\W*$", re.IGNORECASE)
NOT_A_JOINT = re.compile(
    r"(?<![a-z])(rot(ation)?|quat(ernion)?|orientation|angle|vel(ocity)?|acc(el(eration)?)?|gyro|b?box|image)(?![a-z])"
    r"|rotation|orientation|velocity|[\W_](rot|quat|vel|acc|[oqv])[xyz]$",
    re.IGNORECASE,
)
LIBRARY_PREFIX = re.compile(r"^(pose[\W_]*)?(landmarks?|keypoints?|kp|pose|joint)[\W_]+(?=[a-z])", re.IGNORECASE)
NUMBERED = re.compile(r"(?P<group>\D*?)[\W_]*(?P<number>\d{1,4})\W*")

Parts = dict[str, int]
"""The column of each of a joint's x, y, z and confidence."""


@dataclass(frozen=True)
class JointColumns:
    joints: list[Parts]
    """Empty for a joint of a numbered layout that the table leaves out."""
    axes: str
    names: tuple[str, ...] | None
    """None where the joints are only numbered."""
    layout: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def numeric(self) -> list[int]:
        return sorted(column for parts in self.joints for column in parts.values())


def names_joints(header: Sequence[str]) -> bool:
    return _complete(_by_joint(header)) >= FEWEST_JOINTS


def unit_of(cell: str) -> str | None:
    """The unit of length that a header cell ends with."""
    if not (match := UNIT.search(" " + unicodedata.normalize("NFKC", cell))):
        return None
    unit = match[1].lower()
    return "px" if unit.startswith("p") else "m" if unit.startswith("me") else unit


def joint_columns(header: Sequence[str]) -> JointColumns:
    joints = _by_joint(header, refuse_repeats=True)
    axes = "xyz" if 2 * sum("z" in parts for parts in joints.values()) > _complete(joints) else "xy"
    if numbered := _numbered(joints):
        for parts in numbered.values():
            if lacking := [axis for axis in axes if axis not in parts]:
                raise ActonError(f"the header has {header[min(parts.values())]}, but not that joint's {lacking[0]}.")
        first, last = min(numbered), max(numbered)
        if first <= 1 and last - first + 1 == len(numbered):
            return JointColumns([numbered[number] for number in sorted(numbered)], axes, None)
        if first != 1 and last < MEDIAPIPE_JOINTS and numbered.keys() >= MEDIAPIPE_LEGS | {11, 12}:
            return JointColumns([numbered.get(n, {}) for n in range(MEDIAPIPE_JOINTS)], axes, None, "mediapipe")
    whole = {name: parts for name, parts in joints.items() if parts.keys() >= set(axes)}
    if len(whole) < FEWEST_JOINTS:
        raise ActonError(f"the header has too few joints with all of {', '.join(axes)}.")
    partial = [name for name, parts in joints.items() if name not in whole and len(parts.keys() & set(axes)) > 1]
    notes = (f"joints that lack a column for a coordinate are left out: {', '.join(partial)}",) if partial else ()
    return JointColumns(list(whole.values()), axes, tuple(LIBRARY_PREFIX.sub("", name) for name in whole), notes=notes)


def _by_joint(header: Sequence[str], refuse_repeats: bool = False) -> dict[str, Parts]:
    """Under the spelling that explains the most columns."""
    cells = {
        column: UNIT.sub("", unicodedata.normalize("NFKC", cell))
        for column, cell in enumerate(header)
        if len(cell) < 200 and not NOT_A_JOINT.search(cell)
    }
    joints, repeats = max((_spelled(cells, spelling) for spelling in SPELLINGS), key=lambda way: _complete(way[0]))
    if refuse_repeats and repeats:
        raise ActonError(f"the header names {header[repeats[0]]} twice.")
    return joints


def _spelled(cells: dict[int, str], spelling: re.Pattern[str]) -> tuple[dict[str, Parts], list[int]]:
    joints: dict[str, Parts] = defaultdict(dict)
    names: dict[str, str] = {}
    repeats = []
    for column, cell in cells.items():
        if match := spelling.fullmatch(cell):
            name = (match.groupdict().get("group", "") + match["joint"]).strip(" #_.:-('\"")
            parts = joints[names.setdefault(re.sub(r"[\s_]+", "_", name.lower()), name)]
            part = match["part"].lower()
            if part in parts:
                repeats.append(column)
            parts.setdefault("confidence" if part in CONFIDENCES else part, column)
    return {name: parts for name, parts in joints.items() if parts.keys() != {"confidence"}}, repeats


def _complete(joints: dict[str, Parts]) -> int:
    return sum("x" in parts and "y" in parts for parts in joints.values())


def _numbered(joints: dict[str, Parts]) -> dict[int, Parts] | None:
    """The body's joints by number, if numbers are all that tells them apart. Faces and hands are left out."""
    groups: dict[str, dict[int, Parts]] = defaultdict(dict)
    for name, parts in joints.items():
        if match := NUMBERED.fullmatch(name):
            groups[match["group"].lower()][int(match["number"])] = parts
    bodies = [group for group in groups if not re.search("face|hand", group) and len(groups[group]) >= FEWEST_JOINTS]
    # MediaPipe's world landmarks are in metres, where its others are stretched with the image.
    bodies = [group for group in bodies if "world" in group] or bodies
    bodies = [group for group in bodies if re.search("pose|body", group)] or bodies
    if len(bodies) != 1 or 2 * sum(map(len, groups.values())) <= _complete(joints):
        return None
    return groups[bodies[0]]
