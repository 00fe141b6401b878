"""Recall at 5 of the memories that a card would quote, against words alone and embeddings alone.

tests/recall/ holds the experiences and the queries. All are model-written and model-labelled: an experience is relevant
to a query that names its lesson. The first 48 queries are the jobs of Bees in this repository's recordings and sample
apps. Only those marked `tuning` may be used to choose weights. It needs the `meaning` extra, and downloads the model.
"""

import csv
import random
from datetime import timedelta
from pathlib import Path
from statistics import mean, quantiles

from apps.cli.options import set_up

AT = 5
SKILLS = {"bee": "builder 1.0.0", "repair": "builder 1.0.0", "design": "architect 1.0.0"}


def rows_of(name):
    with (Path(__file__).parents[1] / "recall" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def work_of(project, row):
    from apps.memory.situations import Work

    failures = [row["failure"]] if row["failure"] else []
    skills, bees = [SKILLS[row["kind"]]], row["bees"].split()
    return Work(project.id, row["kind"], "", row["goal"], skills, bees, failures, row["problem"])


def remember():
    """Returns each experience with its lesson. Their ages are random, so here recency can only do harm."""
    from django.utils import timezone

    from apps.memory.shelf import shelve
    from apps.projects.models import Project
    from apps.projects.scope import in_projects

    project = Project.objects.create(slug="earlier", name="Earlier", goal="Earlier", listing="public")
    chance, lessons = random.Random(0), {}
    with in_projects(project.id):
        for number, row in enumerate(rows_of("experiences")):
            said = {name: row[name] for name in ("failure", "problem", "cure")}
            each = work_of(project, row).experience(result="cured", gist=number, heard_by=[row["kind"]], **said)
            each.at = timezone.now() - timedelta(days=chance.randrange(365))
            each.save()
            lessons[each] = row["lesson"]
        shelve(*lessons)
    return lessons


def methods(experiences):
    """Each gives ids, the best first, from among the experiences that the work's kind of cell may hear."""
    import numpy as np
    from django.test import override_settings

    from apps.finding.embedding import embed_some
    from apps.finding.meaning import vector_of
    from apps.memory.recalling import recall
    from apps.memory.shelf import MEMORIES

    by_words, by_meaning = override_settings(SEARCH_BY="words"), override_settings(SEARCH_BY="meaning")

    def vector(text):
        return np.frombuffer(vector_of(text), "<f2").astype(float)

    with by_meaning:
        while embed_some():
            pass
        vectors = {each: vector(each.words) for each in experiences}

    def words(work):
        return [int(hit.key) for hit in MEMORIES.search(work.words, tags=[work.kind], limit=AT)]

    def embeddings(work):
        asked, heard = vector(work.words), [each for each in experiences if work.kind in each.heard_by]
        return [each.pk for each in sorted(heard, key=lambda each: -vectors[each] @ asked)[:AT]]

    def mixed(work):
        return [each.experience.pk for each in recall([work])]

    return {
        "words": by_words(words),
        "mixed_without_model": by_words(mixed),
        "embeddings": by_meaning(embeddings),
        "mixed": by_meaning(mixed),
    }


def interval(first, second):
    """Of the mean difference, at 95%, by a paired bootstrap."""
    chance, differences = random.Random(0), [one - other for one, other in zip(first, second, strict=True)]
    cuts = quantiles((mean(chance.choices(differences, k=len(differences))) for _draw in range(2000)), n=40)
    return [round(cuts[0], 3), round(cuts[-1], 3)]


def figures(group, project, lessons, ways):
    queries = [row for row in rows_of("queries") if row["group"] == group]
    wanted = [{each.pk for each, lesson in lessons.items() if lesson == row["lesson"]} for row in queries]
    found, recalls = {"queries": sum(map(bool, wanted)), "queries_with_no_answer": wanted.count(set())}, {}
    for name, way in ways.items():
        pairs = [(set(way(work_of(project, row))), right) for row, right in zip(queries, wanted, strict=True)]
        answerable = [(given, right) for given, right in pairs if right]
        recalls[name] = [len(given & right) / len(right) for given, right in answerable]
        items = sum(len(given) for given, _right in answerable)
        found[name] = {
            "recall_at_5": round(mean(recalls[name]), 3),
            "precision": round(sum(len(given & right) for given, right in answerable) / items, 3),
            "items": round(items / len(answerable), 1),
            "items_with_no_answer": round(mean(len(given) for given, right in pairs if not right), 1),
        }
    compared = [("mixed", "words"), ("mixed", "embeddings"), ("mixed_without_model", "words")]
    return found | {f"{one} - {other}": interval(recalls[one], recalls[other]) for one, other in compared}


def run(scratch):
    set_up(scratch / "data", "testserver")
    from apps.projects.models import Project

    lessons = remember()
    project, ways = Project.objects.create(slug="later", name="Later", goal="Later"), methods(lessons)
    groups = {group: figures(group, project, lessons, ways) for group in ("tuning", "reported")}
    return {"experiences": len(lessons), **groups}
