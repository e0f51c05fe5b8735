"""A copy of a video or of part of it, with its times and its sound, and perhaps something drawn on each frame."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from acton.errors import ActonError
from acton.progress import progress_of
from acton.video.container import Timeline, decoded_frames, open_video
from acton.video.estimation import timeline_of
from acton.video.extra import DRAWN_BY_ACTON
from acton.video.pictures import LONGEST_SIDE, Screen

Draw = Callable[[Image.Image, int, float], None]
"""Is given an upright RGB image, its frame number, and its size as a share of the video's own."""
TICK = Fraction(1, 90_000)
BT709 = 1
COPIED_SOUND = ("aac", "mp3")
"""What every player takes in an MP4."""


def redraw(
    source: Path,
    target: Path,
    draw: Draw | None = None,
    frames: range | None = None,
    longest_side: int = LONGEST_SIDE,
    sound: bool = True,
) -> None:
    """As H.264 in an MP4. With `frames`, those alone, from time 0."""
    timeline = timeline_of(source)
    first, stop = np.searchsorted(timeline.slots, [frames.start, frames.stop]) if frames else (0, len(timeline.slots))
    first = min(first, stop - 1)  # where the rate varies, one picture may last through all of them
    span = (timeline.seconds[first], frames.stop / timeline.fps) if frames else (0.0, math.inf)
    keyframe = int(timeline.keyframes[timeline.keyframes <= max(first, 0)][-1])
    with open_video(source) as (container, stream), progress_of(f"Drawing on {source.name}") as on_progress:
        stream.codec_context.thread_type = "AUTO"
        screen, writer = Screen(stream), None
        try:
            with av.open(f"file:{target}", "w", "mp4", container_options={"movflags": "+faststart"}) as output:
                output.metadata.update({"comment": DRAWN_BY_ACTON} if draw else {})
                slots = timeline.slots
                for number, frame in decoded_frames(container, stream, timeline, keyframe, stop):
                    if number < first:
                        continue
                    picture = screen.picture(frame)
                    image = picture.image(longest_side).convert("RGB")
                    if draw:
                        draw(image, int(slots[number]), image.width / picture.width)
                    writer = writer or _Writer(output, image.size, timeline, source if sound else None, span)
                    writer.write(image, float(timeline.seconds[number] - span[0]))
                    on_progress(number + 1 - first, stop - first)
                if writer:
                    writer.finish()
        except av.FFmpegError as error:
            raise ActonError(f"the video could not be written: {error.strerror}.") from error


class _Writer:
    def __init__(
        self,
        output: OutputContainer,
        size: tuple[int, int],
        timeline: Timeline,
        source: Path | None,
        span: tuple[float, float],
    ) -> None:
        self._output, self._converter = output, VideoReformatter()
        rate = Fraction(timeline.fps).limit_denominator(1001)
        self._stream = output.add_stream("libx264", rate, {"preset": "superfast", "crf": "23"})
        codec = self._stream.codec_context
        codec.width, codec.height = size
        codec.pix_fmt, codec.time_base, codec.thread_type = "yuv420p", TICK, "AUTO"
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        self._sound = _sound(source, output, span) if source else iter(())
        next(self._sound, None)  # adds its stream, which must come before the first packet

    def write(self, image: Image.Image, seconds: float) -> None:
        frame = av.VideoFrame.from_bytes(image.convert("RGBA").tobytes(), *image.size)
        frame = self._converter.reformat(frame, format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
        frame.pts, frame.time_base = round(seconds / TICK), TICK
        self._output.mux(self._stream.encode(frame))
        while next(self._sound, seconds) < seconds:
            pass

    def finish(self) -> None:
        self._output.mux(self._stream.encode(None))
        for _ in self._sound:
            pass


def _sound(source: Path, output: OutputContainer, span: tuple[float, float]) -> Iterator[float]:
    """Adds the first sound track's `span` of seconds a packet at a time, and gives the second that it has reached."""
    with open_video(source) as (container, _):
        if not (track := next((each for each in container.streams.audio if each.codec_context), None)):
            return
        is_copied = track.codec_context.name in COPIED_SOUND
        stream = output.add_stream_from_template(track) if is_copied else output.add_stream("aac", 48_000)
        shift = round(((container.start_time or 0) / av.time_base + span[0]) / float(track.time_base or 1))
        yield 0.0
        for packet in container.demux(track):
            if packet.pts is None or packet.dts is None:
                continue
            packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
            seconds = packet.pts * float(track.time_base or 0)
            if span[0] and seconds < 0:
                continue
            if seconds >= span[1] - span[0]:
                break
            if is_copied:
                packet.stream = stream
                output.mux(packet)
            else:
                with suppress(av.InvalidDataError):
                    for frame in packet.decode():
                        output.mux(stream.encode(frame))
            yield seconds
        if not is_copied:
            output.mux(stream.encode(None))
