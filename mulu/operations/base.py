"""What every group of operations stands on."""

from collections.abc import Mapping

from mulu.api import Api, Fields


class OperationGroup:
    def __init__(self, api: Api) -> None:
        self._api = api


def fields_of(arguments: Mapping[str, object], *others: str) -> Fields:
    """Return a method's arguments, but for `others`, as a request's fields: the names are alike.

    Pass it `locals()` before any variable is set.
    """
    return {name: value for name, value in arguments.items() if name not in ("self", *others)}
