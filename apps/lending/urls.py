from django.urls import path

from apps.lending.views import browser, chat, doors, guests, wheel

urlpatterns = [
    path("bee/", doors.for_site, name="bee"),
    path("bee/<slug:slug>/", doors.for_project, name="bee_for"),
    path("lend/chat/", chat.chat, name="lend_chat"),
    path("lend/chat/trial/", chat.trial, name="lend_trial"),
    path("lend/browser/", browser.browser, name="lend_browser"),
    path("get/<slug:digest>/<str:name>", wheel.download, name="wheel"),
    path("guest/", guests.guest, name="guest"),
    path("guest/key/", guests.add_key, name="guest_key"),
    path("guest/leave/", guests.leave, name="guest_leave"),
]
