from django.apps import AppConfig


class MailConfig(AppConfig):
    name = "apps.mail"

    def ready(self) -> None:
        from apps.hives.errands import RUNNERS
        from apps.mail.sending import RUNNER

        RUNNERS["email.send"] = RUNNER
