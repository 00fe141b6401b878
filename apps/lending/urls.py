from django.urls import path

from apps.lending.views import guests

urlpatterns = [
    path("guest/", guests.guest, name="guest"),
    path("guest/key/", guests.add_key, name="guest_key"),
    path("guest/leave/", guests.leave, name="guest_leave"),
]
