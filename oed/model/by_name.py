"""A user's function, which is given whatever it asks for by name."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from oed.errors import StudyError, require


class ByName:
    def __init__(self, function: Callable[..., Any], what: str) -> None:
        require(callable(function), f"{what} is a function, not {function!r}")
        self.function, self.what = function, what
        arguments = inspect.signature(function).parameters
        self.names = [n for n, each in arguments.items() if each.kind is not each.VAR_KEYWORD]
        self.required = [n for n in self.names if arguments[n].default is inspect.Parameter.empty]
        self._takes_all = len(self.names) < len(arguments)

    def takes(self, name: str) -> bool:
        return self._takes_all or name in self.names

    def require_among(self, offered: Collection[str]) -> None:
        for name in self.required:
            if name not in offered:
                raise StudyError(f"{self.what} takes {name!r}; it can take {', '.join(offered)}")

    def among(self, offered: Collection[str]) -> list[str]:
        """Those that it takes, which must be all that it needs."""
        self.require_among(offered)
        return [name for name in (offered if self._takes_all else self.names) if name in offered]

    def wanted(self, available: Mapping[str, Any]) -> dict[str, Any]:
        if self._takes_all:
            return dict(available)
        return {name: available[name] for name in self.names if name in available}

    def __call__(self, available: Mapping[str, Any]) -> Any:
        return self.function(**self.wanted(available))
