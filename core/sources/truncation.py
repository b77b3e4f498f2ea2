"""Detection of truncated video files.

The frame count is no evidence: a trimmed clip counts its hidden frames, and many containers only estimate the count
from the duration of the audio. PyAV reports the expected size of MP4, AVI and FLV files. It ends the other formats
without an error, so their header or tail is examined directly.
"""

import os
import re
from typing import BinaryIO

lazy import av

from eigenblock.core.sources.jpeg import END_OF_IMAGE, START_OF_IMAGE

HEADER_BYTES = 4096
TAIL_BYTES = 4096
UNKNOWN_AVI_FRAME_COUNT = 2**30  # written when the output is a pipe
MATROSKA_SEGMENT_SIZE_PATTERN = re.compile(rb"\x1aE\xdf\xa3.*?\x18S\x80g(.{8})", re.DOTALL)
ASF_FILE_SIZE_PATTERN = re.compile(rb"0&\xb2u.*?\xa1\xdc\xab\x8cG\xa9\xcf\x11.{32}(.{8})", re.DOTALL)
# Two whole packets of 188, 192 (M2TS) or 204 bytes, each with the sync byte "G".
MPEG_TS_TAIL_PATTERN = re.compile(rb"(G.{187}(.{4})?G.{187}|G.{203}G.{203})\Z", re.DOTALL)
MAX_OGG_PAGE_BYTES = 27 + 255 + 255 * 255
OGG_END_OF_STREAM_FLAG = 0x04


def is_file_truncated(file: BinaryIO, stream: av.VideoStream, container: av.container.InputContainer) -> bool:
    """Return whether `file` is shorter than its format declares, or ends in the zeros of an unfinished download."""
    file_size = file.seek(0, os.SEEK_END)
    format_name = container.format.name.partition(",")[0]
    if format_name == "yuv4mpegpipe":  # uncompressed, so zeros are valid; the decoder reports a partial frame
        return False
    if not any(_read_tail(file, TAIL_BYTES)):
        return True
    match format_name:
        case "mov":
            return any(entry.pos + entry.size > file_size for entry in stream.index_entries)
        case "avi":  # FFmpeg scales the duration, in frames, by the fraction of the file that is present
            return (stream.duration or 0) < stream.frames < UNKNOWN_AVI_FRAME_COUNT
        case "flv":
            declared_size = container.metadata.get("filesize", "")
            return declared_size.isdecimal() and int(declared_size) > file_size
        case "matroska":
            return _get_matroska_size(_read_header(file)) > file_size
        case "asf":
            size_field = ASF_FILE_SIZE_PATTERN.match(_read_header(file))
            return size_field is not None and int.from_bytes(size_field[1], "little") > file_size
        case "mpegts":
            return not MPEG_TS_TAIL_PATTERN.search(_read_tail(file, 2 * 204))
        case "mjpeg" | "jpeg_pipe":
            tail = _read_tail(file, TAIL_BYTES)
            return tail.rfind(END_OF_IMAGE) <= tail.rfind(START_OF_IMAGE)
        case "ogg":
            return not _has_final_ogg_page(_read_tail(file, MAX_OGG_PAGE_BYTES))
    return False


def _get_matroska_size(header: bytes) -> int:
    """Return the declared file size, or 0 for a file that was written as a stream."""
    segment = MATROSKA_SEGMENT_SIZE_PATTERN.match(header)
    if not segment:
        return 0
    # A variable-length integer: the leading zero bits give its width, and all ones mean "unknown".
    width = min(8, 9 - segment[1][0].bit_length())
    unknown_size = 2 ** (7 * width) - 1
    size = int.from_bytes(segment[1][:width]) & unknown_size
    return 0 if size == unknown_size else segment.start(1) + width + size


def _has_final_ogg_page(tail: bytes) -> bool:
    """Return whether the last page is complete and has the end-of-stream flag (RFC 3533, section 6)."""
    page = tail[max(0, tail.rfind(b"OggS\0")) :]
    if len(page) < 27 or not page.startswith(b"OggS"):
        return False
    header_size = 27 + page[26]
    return bool(page[5] & OGG_END_OF_STREAM_FLAG) and len(page) >= header_size + sum(page[27:header_size])


def _read_header(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(HEADER_BYTES)


def _read_tail(file: BinaryIO, byte_count: int) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - byte_count))
    return file.read()
