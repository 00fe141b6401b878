from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('councils', '0002_charters'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='is_replay',
            field=models.BooleanField(default=False, help_text='Its answers are recordings.'),
        ),
    ]
