"""A few routes to put behind an entrance."""

import asyncio

from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import path, reverse


def who(request):
    claims = [name for name in request.headers if "forwarded" in name.lower()]
    address = request.META["REMOTE_ADDR"]
    return JsonResponse({"address": address, "secure": request.is_secure(), "link": reverse("who"), "claims": claims})


def broken(request, key):
    raise ZeroDivisionError


async def events(request):
    async def forever():
        yield b": open\n\n"
        await asyncio.Event().wait()

    return StreamingHttpResponse(forever(), content_type="text/event-stream")


async def socket(scope, receive, send):
    await receive()
    await send({"type": "websocket.accept"})
    await send({"type": "websocket.send", "text": f"{scope['client'][0]} {scope['scheme']}"})
    await receive()


def handler404(request, exception):
    return HttpResponse(status=404)


def handler400(request, exception):
    return HttpResponse(status=400)


def handler500(request):
    return HttpResponse(status=500)


urlpatterns = [
    path("who/", who, name="who"),
    path("reset/<str:key>/", broken, name="reset"),
    path("events/", events, name="events"),
]
sockets = [path("socket/", socket)]
