from uuid import UUID

from app.document.serialiser import lay_out
from app.store.blocks import get_canonical
from tests.formats.results import read

PAGE = '<p>See <a href="#fees">the fees</a>.</p><h2 id="fees">Fees</h2><p>Ten pounds.</p>'


def test_a_file_s_own_links_and_anchors_are_stored_with_its_blocks(mulu, shared_server):
    document = UUID(mulu.upload("terms.html", PAGE, wait="searchable")["id"])
    ((revision,),) = shared_server.sql("SELECT id FROM revisions WHERE document_id = $1", document)
    database = shared_server.runtime.database
    stored = shared_server.call(database.run(lambda c: get_canonical(c, revision)))
    assert stored == lay_out(read("terms.html", PAGE).blocks)
    assert stored.blocks[0].links[0].anchor == stored.blocks[1].anchors[0].name == "fees"
