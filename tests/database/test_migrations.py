import pytest

from graph_service import Database, __version__
from graph_service.errors import StoreTooNew
from graph_service.resources import SCHEMA
from tests.scene.rows import box, present

NEWEST = len(list((SCHEMA / "migrations").glob("*.cypher")))
pytestmark = pytest.mark.alone


@pytest.fixture
def set_format(database):
    def set_to(number, release=__version__):
        query = "MATCH (store:Store) SET store.format = $number, store.release = $release"
        database.run_own_cypher(query, {"number": number, "release": release}, may_write=True)

    yield set_to
    set_to(NEWEST)


def test_a_store_from_a_newer_release_is_refused_by_name(set_format, settings, groundgraph, cypher):
    set_format(NEWEST + 1, "99.1")
    with pytest.raises(StoreTooNew, match=rf"format {NEWEST + 1}, written by Groundgraph 99\.1.*upgrade"):
        Database(settings)
    done = groundgraph("worlds")
    assert (done.returncode, "99.1" in done.stderr) == (3, True)
    assert cypher("MATCH (store:Store) RETURN store.format") == [(NEWEST + 1,)]


def test_a_migration_that_was_cut_short_is_run_again_and_keeps_the_data(set_format, settings, world, cypher):
    world.observe([box("a", 0)])
    set_format(0)
    Database(settings).close()
    assert cypher("MATCH (store:Store) RETURN store.format") == [(NEWEST,)]
    assert present(world) == {"a"}
