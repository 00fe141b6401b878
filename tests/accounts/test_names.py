import pytest
from django.core.exceptions import ValidationError

from apps.accounts.names import checked_name


@pytest.mark.parametrize(
    "name", ["ann", "Ann-Marie_2", "李雷", "小明abc", "Дмитрий", "Søren", "さくらーA", "downer", "007"]
)
def test_ordinary_names_are_kept(name):
    assert checked_name(name) == name


@pytest.mark.parametrize(
    "name",
    [
        *["owner", "Owner2", "0wner", "o.w.n.e.r", "site-owner", "TheOwner", "ｏｗｎｅｒ", "ównér", "ᴏᴡɴᴇʀ", "оwner"],
        *["adm1n", "adrnin", "admin_ann", "орегатог", "WaggleTeam", "vvagg1e", "网站管理员", "owner\u3164"],
        *["ann@example.org", "ann smith", "-ann", "<b>", "ann\u202e", "ann\n", "a" * 41, "\0", "\ud800", ""],
    ],
    ids=ascii,
)
def test_names_that_pose_or_mislead_are_refused(name):
    with pytest.raises(ValidationError):
        checked_name(name)
