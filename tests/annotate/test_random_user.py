from tests.annotate.random_user import RandomUser
from tests.serving import Server


def test_paint_outline_and_disk_agree_whatever_is_pressed(browser, workspace, tmp_path):
    with Server(workspace) as server:
        user = RandomUser(browser, server, tmp_path, seed=1)
        user.run(steps=100, outage_every=100)
    assert user.counts["edits"] > 5
    assert user.counts["exact undos and redos"] > 0
