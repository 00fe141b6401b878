import apps.projects.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('hives', '0001_initial'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Switch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_undo', models.BooleanField()),
                ('migrations', apps.projects.fields.JsonText(help_text='By collection, a hash of the Bee that was applied, or whose work was undone.')),
                ('dormant', apps.projects.fields.JsonText(help_text='By collection that `after` lacks, the release whose type its records have.')),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('after', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='hives.release')),
                ('before', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='hives.release')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project', verbose_name='project')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='KeptPage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('collection', models.CharField(max_length=80)),
                ('entries', apps.projects.fields.JsonText(help_text='Each is [its place in the order added, the record, what it became or null].')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project', verbose_name='project')),
                ('switch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='releases.switch')),
            ],
            options={
                'abstract': False,
            },
        ),
    ]
