from typing import Any

from django.db import migrations

from apps.accounts.models import FoldedNameField


def fold_names(apps: Any, _editor: Any) -> None:
    for person in apps.get_model("accounts", "User").objects.all():
        person.save(update_fields=["folded_name"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_api_tokens")]

    operations = [
        migrations.AddField("user", "folded_name", FoldedNameField(editable=False, null=True)),
        migrations.RunPython(fold_names, migrations.RunPython.noop),
        migrations.AlterField("user", "folded_name", FoldedNameField(editable=False, unique=True)),
    ]
