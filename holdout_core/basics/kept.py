"""Keeping what was worked out from an object on that object, so that both go together."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kept(most: int = 1) -> Callable[[Function], Function]:
    """Keep a function's latest results on its first argument, by its other arguments.

    No result or other argument may refer to the first: such a cycle would hold a user's table in memory
    until Python's next full collection.
    """

    def decorate(function: Function) -> Function:
        name = f"_kept {function.__module__}.{function.__qualname__}"

        @wraps(function)
        def keeping(owner: Any, *arguments: Any) -> Any:
            results = vars(owner).get(name, {})
            result = results[arguments] if arguments in results else function(owner, *arguments)
            # A new dict each time, so that a page and a background run can share the owner with no lock.
            others = [item for item in vars(owner).get(name, {}).items() if item[0] != arguments]
            vars(owner)[name] = dict([*others, (arguments, result)][-most:])
            return result

        return cast(Function, keeping)

    return decorate
