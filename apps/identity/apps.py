from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class IdentityConfig(AppConfig):
    name = "apps.identity"

    def ready(self) -> None:
        from apps.accounts.rescue import account_reset
        from apps.identity.devices import disown_keys, revoke_every_key

        account_reset.connect(revoke_every_key)
        pre_delete.connect(disown_keys, settings.AUTH_USER_MODEL)
