"""Every operation of Mulu, and the one place where access is decided.

An operation is a function of the runtime and a ``Caller``. It checks what the caller may see and
do, and replies with types from ``mulu.types``. ``access`` says who a caller is, and
``health`` holds the one operation that needs no caller.
"""
