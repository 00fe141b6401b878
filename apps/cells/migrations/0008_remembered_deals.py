from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("cells", "0007_unchecked_answers")]

    operations = [
        migrations.AddField(
            model_name="deal",
            name="is_remembered",
            field=models.BooleanField(default=False, help_text="It went to an agent, which recalls its cards."),
        ),
    ]
