from django.apps import AppConfig
from django.db.models.signals import pre_delete


class GuardsConfig(AppConfig):
    name = "apps.guards"

    def ready(self) -> None:
        from apps.guards.tallies import drop_tallies

        pre_delete.connect(drop_tallies, sender="projects.Project")
