from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("identity", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="key",
            name="may_start",
            field=models.BooleanField(default=False, help_text="Its person lets it start private projects."),
        ),
    ]
