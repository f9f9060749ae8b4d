"""For GDB under `ordo check --replay TOKEN --gdb`: shows a failure in the user's frame, not in ordo's runtime."""
import os

import gdb

with open(os.path.join(os.path.dirname(__file__), "user_files"), "rb") as listing:
    USER_FILES: set[str] = {os.path.realpath(os.fsdecode(name)) for name in listing.read().split(b"\0") if name}


def is_users(frame: gdb.Frame) -> bool:
    source = frame.find_sal().symtab
    return source is not None and os.path.realpath(source.fullname()) in USER_FILES


def is_signal(event: gdb.StopEvent) -> bool:
    """GDB reports a raised SIGTRAP as it does the end of a step; only the kernel's own signals have a positive code."""
    return isinstance(event, gdb.SignalEvent) or int(gdb.parse_and_eval("$_siginfo.si_code")) <= 0


def select_users_frame(event: gdb.StopEvent) -> None:
    if not is_signal(event):
        return
    frame = gdb.newest_frame()
    while frame is not None and not is_users(frame):
        frame = frame.older()
    if frame is not None:
        frame.select()
        gdb.execute("frame")


gdb.events.stop.connect(select_users_frame)
# The model is loaded after the program starts, and nothing is lost by ending a replay.
gdb.execute("set breakpoint pending on")
gdb.execute("set confirm off")
gdb.execute("set print inferior-events off")
