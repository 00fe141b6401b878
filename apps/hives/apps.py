from django.apps import AppConfig

from apps.hives.quotas import quotas


class HivesConfig(AppConfig):
    name = "apps.hives"

    def ready(self) -> None:
        # A mistyped quota stops the server as it starts, and not at the first click.
        quotas()
