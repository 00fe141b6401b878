from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from apps.hives.models import new_key


def give_each_its_own(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A new column's default is worked out once for all the rows."""
    hives = apps.get_model("hives", "Hive")._base_manager.using(schema_editor.connection.alias)
    for hive_id in list(hives.values_list("id", flat=True)):
        hives.filter(id=hive_id).update(key=new_key())


class Migration(migrations.Migration):
    dependencies = [("hives", "0005_errands")]

    operations = [
        migrations.AddField(
            model_name="hive",
            name="key",
            field=models.CharField(default=new_key, help_text="What the app signs and seals with.", max_length=64),
        ),
        migrations.RunPython(give_each_its_own, migrations.RunPython.noop),
    ]
