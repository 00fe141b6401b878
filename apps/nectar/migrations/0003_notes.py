from django.db import migrations


def move_cells_into_notes(apps, _editor):
    Note = apps.get_model("nectar", "Note")
    for cursor in apps.get_model("nectar", "Cursor").objects.iterator():
        memory = cursor.memory
        paid, failures, scouts = (memory.pop(name, {}) for name in ("paid", "failures", "scouts"))
        notes = {job: {"paid": True} for job in paid} | {job: {"failures": its} for job, its in failures.items()}
        Note.objects.bulk_create(Note(project_id=cursor.pk, name=name, facts=facts) for name, facts in notes.items())
        memory["scouts"] = {"plan": scouts} if scouts else {}
        cursor.save()


class Migration(migrations.Migration):
    dependencies = [("nectar", "0002_guards_and_splits")]

    operations = [migrations.RunPython(move_cells_into_notes)]
