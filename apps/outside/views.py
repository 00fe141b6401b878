from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from apps.outside.exchange import MOST_BYTES
from apps.outside.webhooks import NotTaken, receive


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    if len(body := request.read(MOST_BYTES + 1)) > MOST_BYTES:
        return HttpResponse(status=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        receive(slug, name, request.headers, body)
    except NotTaken as trouble:
        return HttpResponse(str(trouble), status=trouble.status, content_type="text/plain; charset=utf-8")
    return HttpResponse(content_type="text/plain")
