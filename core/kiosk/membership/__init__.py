"""Management of an existing membership: import, claiming, merging and approval of registrations."""
