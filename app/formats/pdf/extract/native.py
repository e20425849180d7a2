"""Make the PDFium calls that are needed for every character or object, on plain addresses.

pypdfium2's own bindings check each argument and wrap each handle in a typed pointer, which costs
several times the call. Here a call is mapped over whole columns of arguments, into an array.
"""

from collections import deque
from collections.abc import Callable, Iterable
from ctypes import (
    POINTER,
    PYFUNCTYPE,
    c_size_t,
    c_ushort,
    c_void_p,
    cast,
    create_string_buffer,
)
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from app.document.spans import one_line

# The arguments of one position: small integers, or addresses that have been through `pointers`.
Column = Iterable[Any]

_UNCHECKED: dict[str, Callable[..., Any]] = {}


def address(handle: Any) -> int:
    return cast(handle, c_void_p).value or 0


def read_string(function: Any, *arguments: Any) -> str:
    """Call a function that fills a buffer with UTF-16, which producers often cut mid-character."""
    buffer = create_string_buffer(function(*arguments, None, 0))
    function(*arguments, cast(buffer, POINTER(c_ushort)), len(buffer))
    return one_line(buffer.raw.decode("utf-16-le", "ignore"))


def pointers(addresses: Iterable[int]) -> list[Any]:
    """Make addresses into arguments. A bare integer would be cut to 32 bits."""
    return list(map(c_void_p.from_param, addresses))


def always(handle: int) -> Column:
    return repeat(c_void_p.from_param(handle))


def each(function: Any, *columns: Column) -> list[Any]:
    """Return what a function of ``pypdfium2.raw`` returns for each row. A handle is an address."""
    return list(map(_unchecked(function), *columns))


def array(function: Any, *columns: Column) -> NDArray[np.intp]:
    return np.fromiter(map(_unchecked(function), *columns), np.intp)


def structs(function: Any, count: int, width: int, *columns: Column) -> NDArray[np.float32]:
    """Return the ``width`` floats that a function writes to its last argument, for each row."""
    rows = np.zeros((count, width), np.float32)
    deque(map(_unchecked(function), *columns, _slots(rows, 0)), 0)
    return rows


def outputs(
    function: Any, count: int, width: int, kind: DTypeLike, *columns: Column
) -> NDArray[Any]:
    """Return what a function writes to each of its last ``width`` arguments, for each row."""
    rows = np.zeros((count, width), kind)
    deque(map(_unchecked(function), *columns, *(_slots(rows, n) for n in range(width))), 0)
    return rows


def _slots(rows: NDArray[Any], column: int) -> Column:
    start, step = rows.ctypes.data + column * rows.itemsize, rows.shape[1] * rows.itemsize
    return map(c_void_p.from_param, range(start, start + rows.nbytes, step))


def _unchecked(function: Any) -> Callable[..., Any]:
    if (bound := _UNCHECKED.get(function.__name__)) is None:
        is_handle = hasattr(function.restype, "contents")
        call: Any = PYFUNCTYPE(c_size_t if is_handle else function.restype)(address(function))
        call.argtypes = None
        bound = _UNCHECKED[function.__name__] = call
    return bound
