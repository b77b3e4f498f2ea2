"""Camera enumeration, and the capture back end of each platform."""

import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
from cv2_enumerate_cameras import enumerate_cameras

# The headless OpenCV wheel for Windows has DirectShow, but not Media Foundation.
BACKEND_BY_PLATFORM = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}
# V4L2 nodes of a Raspberry Pi that report the capture capability but deliver no frames to OpenCV: image signal
# processors, codecs, and the raw receivers of ribbon cameras.
NON_CAMERA_PATTERN = re.compile(r"bcm2835-(isp|codec)|pispbe|rpivid|rpi-hevc-dec|rp1-cfe|unicam")


@dataclass(frozen=True)
class CameraInfo:
    name: str  # unique: the second camera of a model has the suffix " (2)"
    index: int
    path: str
    model: str
    port: str  # identifies the physical connector


def list_cameras() -> list[CameraInfo]:
    """Return the connected cameras, ordered by index."""
    devices = [
        device for device in enumerate_cameras(_get_backend()) if not NON_CAMERA_PATTERN.match(device.name or "")
    ]
    cameras, count_by_model = [], Counter[str]()
    for device in sorted(devices, key=lambda device: (_get_port(device.path), device.index)):
        model = device.name or f"Camera {device.index}"
        count_by_model[model] += 1
        name = model if count_by_model[model] == 1 else f"{model} ({count_by_model[model]})"
        cameras.append(CameraInfo(name, device.index, device.path or "", model, _get_port(device.path)))
    return sorted(cameras, key=lambda camera: camera.index)


def find_camera(identifier: str) -> CameraInfo | None:
    """Find a camera by name (case-insensitive), index or device path."""
    for camera in list_cameras():
        is_name_or_index = identifier.casefold() in (camera.name.casefold(), str(camera.index))
        if is_name_or_index or os.path.realpath(identifier) == camera.path:
            return camera
    return None


def open_device(camera: CameraInfo) -> cv2.VideoCapture:
    # OpenCV would log a warning at every retry; each failure is reported as a `SourceError` instead.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2.VideoCapture(camera.index, _get_backend())


def _get_backend() -> int:
    """Indices are specific to a back end, so enumeration and capture must use the same one."""
    return BACKEND_BY_PLATFORM.get(sys.platform, cv2.CAP_ANY)


def _get_port(device_path: str | None) -> str:
    """Linux renumbers its device files, so sysfs gives the port. Elsewhere the device path identifies it."""
    sysfs_node = Path("/sys/class/video4linux", Path(device_path or "").name, "device")
    return str(sysfs_node.resolve()) if sysfs_node.exists() else device_path or ""
