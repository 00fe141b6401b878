from django.apps import AppConfig
from django.utils.translation import gettext

from apps import wording


class AccountsConfig(AppConfig):
    name = "apps.accounts"

    def ready(self) -> None:
        wording.use_catalogue(gettext)
