from django.urls import path

from apps.catalogue import views

urlpatterns = [
    path("", views.catalogue, name="beehub"),
    path("<slug:slug>/<slug:item_kind>/<slug:item>/", views.item, name="beehub_item"),
]
