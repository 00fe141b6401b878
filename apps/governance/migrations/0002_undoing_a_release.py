from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('governance', '0001_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='decision',
            name='kind',
            field=models.CharField(choices=[('plan.approved', 'Approved the plan'), ('plan.corrected', 'Asked for a change'), ('cell.reopened', 'Sent work back'), ('dispute.ruled', 'Ruled on a test'), ('release.published', 'Published a release'), ('release.undone', 'Undid a release')], max_length=30, verbose_name='decision'),
        ),
    ]
