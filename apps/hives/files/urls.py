from django.urls import path

from apps.hives.files import views

urlpatterns = [
    path("a/<slug:slug>/files/", views.upload, {"kind": "live"}, name="live_upload"),
    path("a/<slug:slug>/files/<slug:file_id>", views.download, {"kind": "live"}, name="live_file"),
    path("preview/<slug:slug>/files/", views.upload, {"kind": "preview"}, name="preview_upload"),
    path("preview/<slug:slug>/files/<slug:file_id>", views.download, {"kind": "preview"}, name="preview_file"),
]
