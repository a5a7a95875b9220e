"""What the tests of the store have in common."""


def commit(store, version, ratings, owner):
    return store.edit(version.id, owner, lambda _: (ratings, "Edit"))


def current_ids(store, owner):
    return [one.current.id for one in store.data_sets(owner)]


def saved_files(folder):
    return sorted(path for part in ("files", "records") for path in (folder / part).rglob("*.*"))
