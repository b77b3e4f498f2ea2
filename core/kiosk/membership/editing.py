"""Changes to one person's member ID and group."""

from dataclasses import replace

from eigenblock.core.gallery.records import Person
from eigenblock.core.gallery.transaction import Transaction
from eigenblock.core.kiosk.errors import ValidationError
from eigenblock.core.kiosk.membership.spreadsheet import Field, parse_label


def set_membership(transaction: Transaction, base: Person, member_id: str, group: str) -> Person:
    """Store the fields that differ from `base`, the record that was edited. Another station may have changed the other.

    An empty text clears its field. Raise `ValidationError` if `member_id` is another person's.
    """
    try:
        new_id, new_group = parse_label(Field.MEMBER_ID, member_id.strip()), parse_label(Field.GROUP, group.strip())
    except ValueError as error:
        raise ValidationError(str(error)) from error
    person = transaction.get_person(base.id)
    if new_group != base.group:
        person = replace(person, group=new_group)
    if new_id not in (base.member_id, person.member_id):
        for other in transaction.people.list_all():
            if new_id and other.member_id == new_id:
                raise ValidationError(f"{other.name} already has the member ID {new_id}.")
        person = replace(person, member_id=new_id)
    transaction.update_people([person])
    return person
