"""Telling formats that share a suffix apart, from a file's first bytes."""

import codecs
import re
from pathlib import Path

BYTES_TO_RECOGNISE = 1 << 16
JSON_KEYS = {
    "openpose": re.compile(rb'"pose_keypoints(_[23]d)?"|"people"\s*:\s*\[\s*(\]|\{\s*\}|$)'),
    "mmpose": re.compile(rb'"(instance_info|keypoint_id2name)"\s*:|"frame_id"\s*:\s*\d+\s*,\s*"instances"'),
    "lcrnet": re.compile(rb'"(pose2d|njts)"\s*:|"frames"\s*:\s*\[\s*\[\s*[]{]'),
    "azure_kinect": re.compile(rb'"(k4abt_sdk_version|num_bodies)"\s*:|"body_id"[^{}]{0,9999}"joint_positions"'),
    "alphapose": re.compile(rb'\A\[\s*\{(?=[^{}]*"image_id"\s*:)(?=[^{}]*"keypoints"\s*:)'),
}
ROW_OF_MANY_NUMBERS = re.compile(rb'^[ \t"]*+([-+.\deE]++[ \t,;|"]++){25}', re.MULTILINE)


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(BYTES_TO_RECOGNISE).removeprefix(codecs.BOM_UTF8).lstrip()


def json_format(path: Path) -> str | None:
    start = first_bytes(path)
    return next((name for name, keys in JSON_KEYS.items() if keys.search(start)), None)
