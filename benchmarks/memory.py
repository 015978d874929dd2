"""How much memory a call adds at its peak. Linux only, since it reads /proc."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any


def status_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def peak_megabytes(call: Callable[[], Any]) -> float:
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = status_megabytes("VmRSS")
    call()
    return status_megabytes("VmHWM") - before
