"""What a video file's own structure says and OpenCV does not pass on."""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

MP4_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
MAX_BOXES = 100_000
HEAD_BYTES = 2**14  # holds Matroska's track headers, or an MP4 track's description of its codec
# H.264, HEVC and VVC without a container, JPEG after JPEG, and the same as web cameras serve them.
BARE_STREAM = re.compile(rb"\0\0\0?\x01[\x00-\x7f]|\xff\xd8|\s*--")
MATROSKA_SEGMENT = re.compile(rb"\x1aE\xdf\xa3.{,64}?\x18S\x80g(.{8})", re.DOTALL)
# Matroska stores a flip as a yaw of 180 degrees either way, in single or double precision.
MATROSKA_FLIP = re.compile(rb"\x76\x73(\x84[\x43\xc3]\x34|\x88[\x40\xc0]\x66\x80)\0\0")
# The bits by which an H.264 or HEVC header names its primaries (9: BT.2020), transfer (18: HLG) and matrix.
HLG_BITS = re.compile(f"(?<=1(?:101|000).1){9:08b}{18:08b}(?={9:08b})")
BT709_BITS = f"{1:08b}{1:08b}"
# Key frames may say it again, in a message of its own (SEI 147): in HEVC, and in H.264.
HLG_MESSAGES = {
    start + b"\x93\x01\x12\x80": start + b"\x93\x01\x01\x80" for start in (b"\0\0\x06N\x01", b"\0\0\x05\x06")
}


@dataclass(frozen=True)
class Container:
    """has_clock: false for a bare stream, whose frames FFmpeg would put 1/25 s apart whatever their rate.
    is_cut_short: the file is shorter than it says. A count of frames cannot tell, as trimming hides some.
    is_flipped: players mirror the picture. OpenCV reduces that to a turn, or ignores it.
    without_hlg: bytes of the file, and others to read for them so that HLG passes for ordinary video. It was
        designed to, and FFmpeg's tone mapping takes seconds to set up and seven times as long as decoding.
    """

    has_clock: bool = True
    is_cut_short: bool = False
    is_flipped: bool = False
    without_hlg: dict[bytes, bytes] = field(default_factory=dict)


def read_container(file: IO[bytes]) -> Container:
    size = file.seek(0, io.SEEK_END)
    head = _read(file, 0, HEAD_BYTES)
    if head[4:8] in MP4_FIRST_BOXES:
        return _mp4(file, size)
    if head.startswith(b"RIFF"):
        # A recorder that cannot go back to fill in the length leaves all its bits set.
        return Container(is_cut_short=size < int.from_bytes(head[4:8], "little") < 2**32 - 1)
    if segment := MATROSKA_SEGMENT.match(head):
        # The place of the first set bit says how many of the eight bytes the length takes.
        width = 9 - segment[1][0].bit_length()
        unknown = 2 ** (7 * width) - 1
        length = int.from_bytes(segment[1][:width]) & unknown
        return Container(is_cut_short=size < length < unknown, is_flipped=bool(MATROSKA_FLIP.search(head)))
    return Container(has_clock=not BARE_STREAM.match(head))


def _mp4(file: IO[bytes], size: int) -> Container:
    def find(span: range, name: bytes, *inner: bytes) -> Iterator[range]:
        for found, content in islice(_boxes(file, range(span.start, min(span.stop, size))), MAX_BOXES):
            if found == name:
                yield from find(content, *inner) if inner else [content]

    is_cut_short = any(media.stop > size for media in find(range(size), b"mdat"))
    for track in find(range(size), b"moov", b"trak"):
        if any(_read(file, handler.start + 8, 4) == b"vide" for handler in find(track, b"mdia", b"hdlr")):
            # A track header ends with the nine numbers of its display matrix, and its width and height.
            matrices = [_read(file, min(header.stop, size) - 44, 20) for header in find(track, b"tkhd")]
            is_flipped = any(a * d < b * c for a, b, _, c, d in struct.iter_unpack(">5i", b"".join(matrices)))
            codec = next(find(track, b"mdia", b"minf", b"stbl", b"stsd"), None)
            return Container(True, is_cut_short, is_flipped, _without_hlg(file, codec) if codec else {})
    return Container(is_cut_short=is_cut_short)


def _boxes(file: IO[bytes], span: range) -> Iterator[tuple[bytes, range]]:
    """The name of each box, and where its content lies."""
    start = span.start
    while start + 8 <= span.stop:
        length, name, long_length = struct.unpack(">I4sQ", _read(file, start, 16).ljust(16))
        header, length = (16, long_length) if length == 1 else (8, length or span.stop - start)
        if length < header:
            return
        yield name, range(start + header, start + length)
        start += length


def _without_hlg(file: IO[bytes], codec: range) -> dict[bytes, bytes]:
    """With enough bytes before them to be unique: the header may be repeated at every key frame."""
    description = _read(file, codec.start, min(codec.stop - codec.start, HEAD_BYTES))
    bits = f"{int.from_bytes(description):0{8 * len(description)}b}"
    if not (found := HLG_BITS.search(bits)):
        return {}
    changed = int(HLG_BITS.sub(BT709_BITS, bits, 1), 2).to_bytes(len(description))
    end = found.end() // 8 + 1
    return {description[end - 10 : end]: changed[end - 10 : end], **HLG_MESSAGES}


def _read(file: IO[bytes], start: int, count: int) -> bytes:
    file.seek(max(start, 0))
    return file.read(count)
