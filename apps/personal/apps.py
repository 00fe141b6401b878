from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class PersonalConfig(AppConfig):
    name = "apps.personal"

    def ready(self) -> None:
        from apps.personal.signing_in import keep_what_the_visitor_made

        user_logged_in.connect(keep_what_the_visitor_made)
