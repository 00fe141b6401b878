from django.urls import path

from apps.dashboard import views
from apps.dashboard.consumers import WatchConsumer

urlpatterns = [
    path("p/<slug:slug>/", views.project_page, name="project"),
    path("p/<slug:slug>/now/", views.project_now, name="project_now"),
    path("hive/", views.hive_page, name="hive"),
    path("hive/now/", views.hive_now, name="hive_now"),
    path("hive/totals/", views.totals_now, name="totals_now"),
]
sockets = [
    path("p/<slug:slug>/socket/", WatchConsumer.as_asgi()),
    path("hive/socket/", WatchConsumer.as_asgi()),
]
