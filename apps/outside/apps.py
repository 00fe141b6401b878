from django.apps import AppConfig


class OutsideConfig(AppConfig):
    name = "apps.outside"

    def ready(self) -> None:
        from apps.formats.capabilities.outside import FETCH
        from apps.hives.errands import RUNNERS
        from apps.outside.fetching import RUNNER

        RUNNERS[FETCH] = RUNNER
