from apps.beekeeping.acts.base import Act

ACTS: dict[str, type[Act]] = {}
