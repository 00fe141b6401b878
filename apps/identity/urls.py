from django.urls import path

from apps.identity import views

urlpatterns = [
    path("accounts/devices/", views.list_devices, name="account_devices"),
    path("accounts/devices/add/", views.add_terminal, name="account_add_terminal"),
    path("accounts/devices/browser/", views.add_browser, name="account_add_browser"),
    path("accounts/devices/<slug:key_id>/rename/", views.rename, name="account_rename_device"),
    path("accounts/devices/<slug:key_id>/starting/", views.starting, name="account_device_starting"),
    path("accounts/devices/<slug:key_id>/revoke/", views.revoke, name="account_revoke_device"),
]
