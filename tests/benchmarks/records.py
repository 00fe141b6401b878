"""Times the owner's pages, and an export and restore, at 100 and 100,000 records. Processor time, on SQLite."""

import time

from apps.cli.options import set_up

SIZES = (100, 100_000)


def sheet(count, word="Tea"):
    rows = (f"n{n},{word} été {n},{n / 4},{n % 2 == 0},2030-01-{n % 28 + 1:02} 09:00,small\n" for n in range(count))
    return "id,text,price,done,dueAt,size\n" + "".join(rows)


def measure(count, scratch):
    from apps.accounts.models import User
    from apps.projects.models import Project
    from tests.records.shop import Shop
    from tests.records.test_folders import export_folder, restore

    shop, figures = Shop(), {}

    def timed(name, work):
        start = time.process_time()
        result = work()
        figures[f"{name}_ms"] = round((time.process_time() - start) * 1000)
        return result

    def page(**query):
        return shop.client.get(shop.url, query).context["page"].rows

    content, changed = sheet(count), sheet(count, "Coffee")
    shop.ticket(sheet(1))
    for name, text in (("import", content), ("replace", changed)):
        ticket = timed(f"{name}_preview", lambda text=text: shop.ticket(text))
        assert timed(name, lambda text=text, ticket=ticket: shop.upload(text, ticket=ticket)).status_code == 302
    page()
    assert timed("first_page", page) and timed("last_page", lambda: page(before=51))
    assert timed("search", lambda: page(q=f"ÉTÉ {count // 2 + 1}"))
    assert not timed("search_for_a_field_name", lambda: page(q="price"))
    send = shop.open("n1")
    assert timed("correct", lambda: send({"f-price": "9"})).status_code == 302
    for kind in ("csv", "json"):
        assert timed(f"export_{kind}", lambda kind=kind: shop.export(kind)).count(b"Coffee") == count
    timed("export_folder", lambda: export_folder(shop.project, scratch, by=shop.owner))
    timed("restore", lambda: restore(scratch, shop.owner, f"copy-{count}"))
    # The next size starts with the same names.
    Project.objects.filter(slug="notes").update(slug=f"notes-{count}")
    User.objects.filter(username="ann").update(username=f"ann-{count}", folded_name=f"ann-{count}")
    return figures


def run(scratch):
    set_up(scratch / "data", "testserver")
    from django.test.utils import setup_test_environment

    setup_test_environment()
    return {count: measure(count, scratch / str(count)) for count in SIZES}
