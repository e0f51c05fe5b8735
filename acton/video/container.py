"""Opening a video file, and when each of its frames is shown."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from acton.errors import ActonError

ONLY_THIS_FILE = {"protocol_whitelist": "file", "format_whitelist": "mov,avi,matroska,mpegts,flv"}
"""FFmpeg goes by content, and would follow a playlist that was named .mp4 to other files or hosts."""
DAMAGED = "this video is damaged, cut short or no video at all"
LATEST_START_SECONDS = 0.1
"""Sound often begins this much before the first frame, which still counts as time 0."""
MOST_MISSING_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Timeline:
    stamps: np.ndarray
    """Of each frame, rising, in the stream's own unit of time."""
    seconds: np.ndarray
    """The same, as a player shows them."""
    keyframes: np.ndarray
    """The frames at which decoding can begin; 0 is always one."""
    fps: float
    capture_fps: float
    """More than `fps` for slow motion that says so."""
    is_counted: bool
    """Decoded frames have no usable stamps, so they can only be counted from the first."""

    @property
    def slots(self) -> np.ndarray:
        """Each frame's number at the even rate `fps`. Unless the rate varies, that is its own."""
        return np.round(self.seconds * self.fps).astype(int)

    @property
    def is_even(self) -> bool:
        return np.array_equal(self.slots, np.arange(len(self.seconds)))


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    path.open("rb").close()  # an error of the file system is not damage
    try:
        with av.open(f"file:{path}", container_options=ONLY_THIS_FILE) as container:
            moving = [each for each in container.streams.video if not each.disposition & Disposition.attached_pic]
            if not moving:
                raise ActonError("it has sound but no picture." if container.streams.audio else f"{DAMAGED}.")
            if moving[0].codec_context is None:
                raise ActonError("its codec is not one that FFmpeg decodes; convert it to H.264.")
            yield container, moving[0]
    except av.FFmpegError as error:
        raise ActonError(f"{DAMAGED}.") from error


def read_timeline(path: Path) -> Timeline:
    """From the packets alone, which takes a small part of the time that decoding does."""
    with open_video(path) as (container, stream):
        # AVI stores the order of decoding only.
        is_counted = container.format.name == "avi" and bool(stream.codec_context.has_b_frames)
        shown, keys, last = [], [], 0.0
        for packet in container.demux():
            stamp = packet.dts if is_counted or packet.pts is None else packet.pts
            if stamp is None or not packet.size or not packet.time_base:
                continue
            last = max(last, (stamp + (packet.duration or 0)) * float(packet.time_base))
            if packet.stream_index == stream.index and not packet.is_discard:
                shown.append(stamp)
                keys += [stamp] * (packet.is_keyframe and not is_counted)
        if len(stamps := np.unique(shown)) < 2:
            raise ActonError("it holds a single picture." if shown else f"{DAMAGED}.")
        unit = float(stream.time_base or 0)
        seconds = (stamps - stamps[0]) * unit
        stated = stream.frames * unit if container.format.name == "avi" else (container.duration or 0) / av.time_base
        if last + np.diff(seconds).max() + MOST_MISSING_SECONDS < stated:
            raise ActonError(f"this video is cut short: it has {last:.1f} of its {stated:.1f} seconds.")
        fps = _even_rate(seconds, float(stream.guessed_rate or 0))
        late = stamps[0] * unit - (container.start_time or 0) / av.time_base
        seconds += late if late > LATEST_START_SECONDS else 0
        keyframes = np.union1d(np.searchsorted(stamps, keys), [0]).astype(int)
        return Timeline(stamps, seconds, keyframes, fps, _capture_rate(container, fps), is_counted)


def decoded_frames(
    container: InputContainer, stream: VideoStream, timeline: Timeline, start: int, end: int
) -> Iterator[tuple[int, av.VideoFrame]]:
    """With their numbers, from the keyframe `start`. Frames that are damaged are left out."""
    if start:
        container.seek(int(timeline.stamps[start]), stream=stream)
    last = -1
    for packet in container.demux(stream):
        with suppress(av.InvalidDataError):
            for frame in packet.decode():
                if timeline.is_counted or frame.pts is None:
                    number = max(last + 1, start)
                else:
                    number = int(np.searchsorted(timeline.stamps, frame.pts))
                if number >= end:
                    return
                if number >= start and number > last and not frame.is_corrupt:
                    yield number, frame
                last = max(last, number)


def _even_rate(seconds: np.ndarray, stated: float) -> float:
    """One at which every frame keeps its number, if there is one; otherwise the usual rate."""
    numbers = np.arange(len(seconds))
    for fps in (stated, numbers[-1] / seconds[-1]):
        if np.array_equal(np.round(seconds * fps), numbers):
            return float(f"{fps:.7g}")
    usual = 1 / np.median(np.diff(seconds))
    return float(f"{stated:.7g}") if 0.9 < stated / usual < 3.1 else float(max(round(usual), 1))


def _capture_rate(container: InputContainer, fps: float) -> float:
    with suppress(ValueError):
        if 1.5 * fps < (stated := float(container.metadata.get("com.android.capture.fps", 0))) < 100 * fps:
            return stated
    return fps
