from tests.releases.folder import CHAT, slack
from tests.service import Brain
from tests.uploading import chatgpt, fill, said, states, stored, whatsapp


def test_a_folder_that_a_release_added_goes_on_with_no_second_copy_of_anything(upgrade):
    brain, docs = Brain(upgrade.service, "folder"), upgrade.folder / "docs"
    add = ("add", docs, "--sync", "--for-all=user_id", "--brain=folder", "--home", upgrade.folder / "home")
    upgrade.today.command(*add)
    (docs / "pay.md").rename(docs / "wages.md")
    fill(
        docs,
        {
            "april.json": chatgpt(a=["One", "Two"]),
            "april.zip": slack(s1="One", s2="Two"),
            CHAT: whatsapp("02 Noor: Two"),
        },
    )

    upgrade.today.command(*add)

    chats = ["docs/march.json#a", "docs/march.zip#general/2026-03-14", f"docs/{CHAT}"]
    others = ["docs/wages.md", "docs/likes.json#user_id=ana", "docs/likes.json#user_id=bo"]
    assert {id for id, state in states(brain).items() if state == "searchable"} == {*chats, *others}
    assert [said(brain, id) for id in chats] == [["One", "Two"]] * 3
    assert {stored(brain, id)["scope"]["project"] for id in (*chats, *others)} == {"hr"}
