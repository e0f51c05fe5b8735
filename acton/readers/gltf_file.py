"""The container of glTF 2.0, as .gltf or .glb: its description, and the arrays in its buffers."""

import base64
import json
import struct
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from acton.errors import ActonError, error_context
from acton.readers.raw import MOST_NUMBERS
from acton.settings import require

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class GltfFile:
    """A damaged one raises LookupError, TypeError, ValueError or struct.error."""

    def __init__(self, path: Path) -> None:
        content, self._folder, self._embedded = path.read_bytes(), path.parent, memoryview(b"")
        if content.startswith(b"glTF"):
            version, total, length = struct.unpack_from("<3I", content, 4)
            require(version == 2, f"it is glTF {version}, and only glTF 2 is read.")
            require(total <= len(content), f"it is cut short: it has {len(content):,} of its {total:,} bytes.")
            content, self._embedded = content[20 : 20 + length], memoryview(content)[28 + length : total]
        self.document: dict[str, Any] = json.loads(content)
        require(self.document["asset"]["version"].startswith("2"), "only glTF 2 is read.")
        self._buffer = cache(self._read_buffer)

    def array(self, index: int) -> np.ndarray:
        """An accessor's (count, width), as floats."""
        accessor = self.document["accessors"][index]
        dtype, shape = np.dtype(TYPES[accessor["componentType"]]), (accessor["count"], WIDTHS[accessor["type"]])
        require(shape[0] * shape[1] <= MOST_NUMBERS, f"it has an array of {shape[0]:,} values, which is too many.")
        values = self._view(accessor, dtype, shape).astype(float) if "bufferView" in accessor else np.zeros(shape)
        if sparse := accessor.get("sparse"):
            rows = self._view(
                sparse["indices"], np.dtype(TYPES[sparse["indices"]["componentType"]]), (sparse["count"], 1)
            )
            values[rows[:, 0]] = self._view(sparse["values"], dtype, (sparse["count"], shape[1]))
        return np.maximum(values / np.iinfo(dtype).max, -1) if accessor.get("normalized") else values

    def _view(self, owner: dict[str, Any], dtype: np.dtype, shape: tuple[int, int]) -> np.ndarray:
        view = self.document["bufferViews"][owner["bufferView"]]
        if any("meshopt" in name for name in view.get("extensions", ())):
            raise ActonError("its animation is compressed with meshopt; export it without compression.")
        start, strides = view.get("byteOffset", 0), (view.get("byteStride", shape[1] * dtype.itemsize), dtype.itemsize)
        content = self._buffer(view["buffer"])[start : start + view["byteLength"]]
        return np.ndarray(shape, dtype, content, owner.get("byteOffset", 0), strides)

    def _read_buffer(self, index: int) -> memoryview:
        if (uri := self.document["buffers"][index].get("uri")) is None:
            return self._embedded
        if uri.startswith("data:"):
            return memoryview(base64.b64decode(uri.partition(",")[2]))
        name = Path(unquote(uri))
        is_beside = ":" not in uri and not name.is_absolute() and ".." not in name.parts
        require(is_beside, f"its data is at {uri[:80]}, and only files in its own folder are opened.")
        with error_context(name):
            return memoryview((self._folder / name).read_bytes())
