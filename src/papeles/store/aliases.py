"""Which of an entity's aliases `corrections.split_entity` accepts."""

from papeles.events.resolution.lexicon import make_key
from papeles.store.records import EntityInfo
from papeles.store.sql import Store


def list_separable_aliases(store: Store, entity: EntityInfo) -> list[str]:
    """Return one spelling of each alias that is some document's fullest name for `entity`."""
    keys = {key for (key,) in store.execute("SELECT key FROM names WHERE entity = ?", [entity.id])}
    spellings = {make_key(alias): alias for alias in reversed(entity.aliases)}
    return sorted(spellings[key] for key in keys & spellings.keys() - {make_key(entity.name)}) if len(keys) > 1 else []
