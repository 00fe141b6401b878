from django.apps import AppConfig
from django.db.models.signals import pre_delete


class NectarConfig(AppConfig):
    name = "apps.nectar"

    def ready(self) -> None:
        from apps.nectar.ledger import drop_inside

        pre_delete.connect(drop_inside, sender="projects.Project")
