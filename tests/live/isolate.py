"""Moves the rig into a network namespace that holds nothing but loopback."""

from __future__ import annotations

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

_OUTER = "RIG_OUTER_NETNS"
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1


def enter(extra_args: list[str]) -> None:
    """Re-executes this program under `unshare -nm` with an emptied environment, once."""
    here = os.readlink("/proc/self/ns/net")
    if os.environ.get(_OUTER, here) == here:
        unshare = shutil.which("unshare") or sys.exit("rig: unshare (util-linux) is not on PATH")
        flags = "-nm" if os.geteuid() == 0 else "-rnm"
        argv = [unshare, flags, sys.executable, "-B", *sys.argv, *extra_args]
        os.execve(unshare, argv, {_OUTER: here, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"})
    with socket.socket() as sock:
        fcntl.ioctl(sock, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    # The client's daemon keeps its sockets here whatever TMPDIR says.
    sockets = f"/tmp/cc-daemon-{os.geteuid()}"
    os.makedirs(sockets, mode=0o700, exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=700", "rig", sockets], check=True)
