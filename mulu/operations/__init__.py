"""Every operation of the client, written once, as a coroutine. Each module holds one group."""

from mulu.operations.archives import ArchiveOperations
from mulu.operations.contents import ContentOperations
from mulu.operations.documents import DocumentOperations
from mulu.operations.folders import FolderOperations
from mulu.operations.questions import QuestionOperations
from mulu.operations.references import ReferenceOperations
from mulu.operations.service import ServiceOperations
from mulu.operations.tables import TableOperations
from mulu.operations.versions import VersionOperations


class Operations(
    VersionOperations,
    DocumentOperations,
    ReferenceOperations,
    FolderOperations,
    ContentOperations,
    TableOperations,
    QuestionOperations,
    ArchiveOperations,
    ServiceOperations,
):
    pass
