from django.urls import path

from apps.scores import views

urlpatterns = [path("beehub/skills/", views.skills, name="beehub_skills")]
