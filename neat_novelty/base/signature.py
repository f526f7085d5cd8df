"""Whether a user's `evaluate` can be called, and which settings it takes."""

import inspect

from neat_novelty.errors import InputError

_PLAIN = (bool, int, float, str)


def keywords_of(evaluate: object, noisy: bool) -> dict[str, object]:
    """The arguments with a plain default, after the individual and a noisy task's generator."""
    if not callable(evaluate):
        raise InputError(f"Task needs a function, evaluate(network), not {evaluate!r}")
    signature = inspect.signature(evaluate)
    try:
        signature.bind(*range(1 + noisy))
    except TypeError:
        raise InputError(
            f"Task cannot call evaluate{signature}: write evaluate(network), or "
            "evaluate(network, rng) with noisy=True, and give any other argument a default"
        ) from None
    later = list(signature.parameters.values())[1:]
    if noisy and later and later[0].kind != later[0].KEYWORD_ONLY:
        second = later.pop(0)
        if type(second.default) in _PLAIN:
            raise InputError(
                f"with noisy=True, evaluate's second argument is given a generator, but it is "
                f"{second}. Write evaluate(network, rng, {second})."
            )
    return {p.name: p.default for p in later if type(p.default) in _PLAIN}
