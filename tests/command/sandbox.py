"""Does to a process what SELinux and systemd's MemoryDenyWriteExecute do."""
import ctypes
import errno
import mmap
import struct


def refuse_executable_memory():
    load, equals, has_bits, answer = 0x20, 0x15, 0x45, 0x06
    call, third_argument, mprotect = 0, 32, 10
    program = [
        (load, 0, 0, call),
        (equals, 0, 3, mprotect),
        (load, 0, 0, third_argument),
        (has_bits, 0, 1, mmap.PROT_EXEC),
        (answer, 0, 0, 0x50000 | errno.EACCES),
        (answer, 0, 0, 0x7FFF0000),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    no_new_privileges, seccomp, by_filter = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(seccomp, by_filter, struct.pack("HP", len(program), ctypes.addressof(code))) == 0
