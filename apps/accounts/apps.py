from django.apps import AppConfig
from django.utils.translation import gettext

from apps import wording


class AccountsConfig(AppConfig):
    name = "apps.accounts"

    def ready(self) -> None:
        from allauth.account.signals import password_reset, user_signed_up

        from apps.accounts.guests import note_sign_up
        from apps.accounts.rescue import after_reset_by_mail

        wording.use_catalogue(gettext)
        password_reset.connect(after_reset_by_mail)
        user_signed_up.connect(note_sign_up)
