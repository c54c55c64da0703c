"""A Python program floats a HUD over the desktop, through ctypes.

LD_LIBRARY_PATH=target/release python3 examples/with_ctypes.py examples/hud.lua
"""

import ctypes
import os
import sys
import time
from ctypes import POINTER, c_bool, c_char_p, c_double, c_size_t, c_void_p

LUAHUD_OK = 0
NAME = b"Python"


class Value(ctypes.Structure):
    _fields_ = (("number", c_double), ("text", c_char_p))


Function = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(Value), c_size_t, POINTER(Value))

lib = ctypes.CDLL("libluahud.so")
lib.luahud_open.restype = c_void_p
lib.luahud_error.restype = c_char_p


def player_name(_user: int, _arguments: object, _count: int, result: "ctypes._Pointer[Value]") -> bool:
    result.contents.text = NAME
    return True


def main() -> None:
    hud = c_void_p(lib.luahud_open(None))
    if not hud:
        sys.exit(lib.luahud_error().decode())
    function = Function(player_name)
    lib.luahud_add_script(hud, os.fsencode(sys.argv[1]))
    lib.luahud_add_function(hud, b"player_name", function, None)
    lib.luahud_set(hud, b"player.hp", c_double(80))
    try:
        while lib.luahud_pump(hud) == LUAHUD_OK:
            start = time.perf_counter()
            time.sleep(0.015)
            lib.luahud_set(hud, b"frame_ms", c_double((time.perf_counter() - start) * 1000))
    finally:
        lib.luahud_close(hud)


if __name__ == "__main__":
    main()
