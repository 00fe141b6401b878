from django.urls import path

from apps.hives import views

urlpatterns = [
    path("a/<slug:slug>/", views.app_page, {"kind": "live"}, name="live"),
    path("a/<slug:slug>/bundle/<int:release>/", views.bundle, {"kind": "live"}, name="live_bundle"),
    path("preview/<slug:slug>/", views.app_page, {"kind": "preview"}, name="preview"),
    path("preview/<slug:slug>/as/<slug:name>/<slug:role>/", views.pane, name="pane"),
    path("preview/<slug:slug>/bundle/<int:release>/", views.bundle, {"kind": "preview"}, name="preview_bundle"),
    path("frame/", views.frame, name="frame"),
    path("engine/<str:digest>/<str:part>", views.engine_part, name="engine"),
]
