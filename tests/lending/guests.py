from django.http import HttpResponse
from django.test import Client

from apps.accounts.guests import create_guest, remember


def browser_of(guest=None, **options):
    """A client with a guest's cookie. Its `guest` is who that is."""
    client = Client(**options)
    client.guest = guest or create_guest()
    remember(response := HttpResponse(), client.guest)
    client.cookies.update(response.cookies)
    return client
