"""The gallery's queries, one repository per table. The rules that use them are in the calling packages."""

from sqlalchemy import Connection

from eigenblock.core.gallery.repositories.amendments import AmendmentRepository
from eigenblock.core.gallery.repositories.attempts import AttemptRepository
from eigenblock.core.gallery.repositories.attendance import AttendanceRepository
from eigenblock.core.gallery.repositories.check_ins import CheckInRepository
from eigenblock.core.gallery.repositories.descriptors import DescriptorRepository
from eigenblock.core.gallery.repositories.header import HeaderRepository
from eigenblock.core.gallery.repositories.members import MemberRepository
from eigenblock.core.gallery.repositories.notices import NoticeRepository
from eigenblock.core.gallery.repositories.outbox import OutboxRepository
from eigenblock.core.gallery.repositories.pending_registrations import PendingRegistrationRepository
from eigenblock.core.gallery.repositories.pending_samples import PendingSampleRepository
from eigenblock.core.gallery.repositories.people import PersonRepository
from eigenblock.core.gallery.repositories.samples import SampleRepository
from eigenblock.core.gallery.repositories.settings import SettingRepository
from eigenblock.core.gallery.repositories.tombstones import TombstoneRepository


class Repositories:
    """All repositories, bound to one database transaction.

    Write people, samples and check-ins through the methods of `Transaction`, which also update the revision and
    queue events.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.header = HeaderRepository(connection)
        self.people = PersonRepository(connection)
        self.samples = SampleRepository(connection)
        self.descriptors = DescriptorRepository(connection)
        self.notices = NoticeRepository(connection)
        self.members = MemberRepository(connection)
        self.check_ins = CheckInRepository(connection)
        self.pending_samples = PendingSampleRepository(connection)
        self.pending_registrations = PendingRegistrationRepository(connection)
        self.settings = SettingRepository(connection)
        self.attempts = AttemptRepository(connection)
        self.tombstones = TombstoneRepository(connection)
        self.attendance = AttendanceRepository(connection)
        self.amendments = AmendmentRepository(connection)
        self.outbox = OutboxRepository(connection)
