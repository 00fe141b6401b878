from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from apps.accounts.models import User


@require_POST
def choose_language(request: HttpRequest) -> HttpResponse:
    """The browser keeps the choice for pages, and the account keeps it for mail."""
    if (chosen := request.POST.get("language", "")) in dict(settings.LANGUAGES):
        User.objects.filter(pk=request.user.pk or 0).update(language=chosen)
    return set_language(request)
