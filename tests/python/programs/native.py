import ctypes, extension

libc = ctypes.CDLL(None)
TEXT = b"x" * 999


def inner(): extension.lose_block()
def middle(): inner()
def outer(): extension.call_back(middle)
def through_ctypes(): libc.strdup(TEXT)
def hand_to_c(): extension.keep(bytes(1000))


for _ in range(1000):
    outer()
    through_ctypes()
    hand_to_c()
    extension.forget_decref()
