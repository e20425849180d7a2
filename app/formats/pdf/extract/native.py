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
from itertools import cycle, islice, repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from app.document.spans import one_line

# The arguments of one position: small integers, or addresses that have been through `pointers`.
Column = Iterable[Any]

_UNCHECKED: dict[str, Callable[..., Any]] = {}
# Shared, like PDFium itself, by whoever holds the lock that `open_pdf` takes.
_SCRATCH = np.zeros(8192, np.uint32)
_SLOTS = list(
    map(c_void_p.from_param, (_SCRATCH.ctypes.data + 4 * np.arange(len(_SCRATCH))).tolist())
)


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
    return _written(function, np.empty((count, width), np.float32), 1, columns)


def outputs(
    function: Any, count: int, width: int, kind: DTypeLike, *columns: Column
) -> NDArray[Any]:
    """Return what a function writes to each of its last ``width`` arguments, for each row."""
    return _written(function, np.empty((count, width), kind), width, columns)


def _written(
    function: Any, rows: NDArray[Any], arguments: int, columns: Iterable[Column]
) -> NDArray[Any]:
    """Fill ``rows`` by way of the scratch space, to which the pointers are ready made."""
    size = rows.itemsize // _SCRATCH.itemsize
    step = size * rows.shape[1]
    if not (batch := min(len(rows), len(_SCRATCH) // step)):
        return rows
    slots = (cycle(_SLOTS[n * size : batch * step : step]) for n in range(arguments))
    calls = map(_unchecked(function), *columns, *slots)
    scratch = _SCRATCH[: batch * step].view(rows.dtype).reshape(batch, -1)
    for start in range(0, len(rows), batch):
        scratch.fill(0)
        deque(islice(calls, batch), 0)
        rows[start : start + batch] = scratch[: len(rows) - start]
    return rows


def _unchecked(function: Any) -> Callable[..., Any]:
    if (bound := _UNCHECKED.get(function.__name__)) is None:
        is_handle = hasattr(function.restype, "contents")
        call: Any = PYFUNCTYPE(c_size_t if is_handle else function.restype)(address(function))
        call.argtypes = None
        bound = _UNCHECKED[function.__name__] = call
    return bound
