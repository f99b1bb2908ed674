"""Which recorded versions are one model's, and what that model is called."""

from collections.abc import Mapping, Sequence

from gin_eval.jobs.stored import Key, Version

Names = Mapping[Key, str | None]
"""The name under which each version was recorded, where it is known."""


def series_of(versions: Sequence[Version], names: Names) -> list[list[Version]]:
    """Versions on one board belong together if they share an id or a name. Each list is in order.

    To keep an old revision beside it, a user gives the new one another id under the same name.
    """
    groups: list[tuple[set[tuple[str, str, str]], list[Version]]] = []
    for version in versions:
        key = version.key
        known_as = {(key.game, key.conditions, word) for word in (key.id, names[key]) if word}
        members, others = [version], []
        for its_words, its_members in groups:
            if known_as & its_words:
                known_as |= its_words
                members = its_members + members
            else:
                others.append((its_words, its_members))
        groups = [*others, (known_as, members)]
    series = [sorted(members, key=lambda version: version.order) for _, members in groups]
    return sorted(series, key=lambda members: members[-1].key)


def name_of(series: Sequence[Version], names: Names) -> str:
    """The latest, but none that only marks a version of another, as "Tuned in May" does."""
    known = [names[version.key] or "" for version in reversed(series)]
    for name in filter(None, known):
        if not any(name.startswith(f"{other} ") for other in known):
            return name
    return series[-1].key.id
