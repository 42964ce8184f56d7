"""How large an input may be: far above real use, and checked before the memory is spent."""

from kinegait.errors import InputError

MAX_PIXELS = 8192 * 8192
MIN_SIDE_PX = 8
MAX_FRAMES = 2_000_000  # over two hours at 240 frames/s; frame numbers may span no more either
MAX_HELD_BYTES = 2**30  # of anything that has to be in memory at once
MAX_INFLATED_BYTES = 2**36  # of an archive or array that is read piece by piece
MAX_ARCHIVE_DEPTH = 3


def check_picture_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"The pictures are {width} x {height} pixels, over the limit of {MAX_PIXELS:,} in all. "
            "Scale them down."
        )
    if min(width, height) < MIN_SIDE_PX:
        raise InputError(f"The pictures are {width} x {height} pixels, too small to show a walker.")


def check_frame_count(count: int) -> None:
    if count > MAX_FRAMES:
        raise InputError(
            f"The recording spans {count:,} frames, over the limit of {MAX_FRAMES:,}. Cut it into parts."
        )


def check_bytes(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{what} comes to more than the limit of {limit // 2**30} GiB. Unpack it or split it up first."
        )
