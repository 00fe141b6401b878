from django.db import models


class Hold(models.Model):
    """While its one row is there, the site does nothing outside by itself."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)

    def __str__(self) -> str:
        return "held"


class KeyMark(models.Model):
    """One row, which tells the installation's keys from any others and gives neither away."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    mark = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.mark
