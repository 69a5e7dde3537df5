"""The cache of results between runs. Each kind of result has a typed `Store`.

    store = run.cache.store("line counts", int)
    counts = store.cached_map(texts, digest, lambda missing: run_small_tasks(count_lines, missing, run, "Counting"))

A key must cover the inputs of its value. It need not cover faultrank's own code, grammars or libraries, because the
store adds their version to every key.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, overload

from msgspec import DecodeError, msgpack

from extractor.running.cache_file import CacheFile
from extractor.running.digests import PROGRAM_VERSION, digest
from extractor.running.failure import Failure

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class DoNotCache(Generic[Value]):
    """A value that this run uses but does not save, because a later run may compute a better one."""

    value: Value


class Cache:
    """The cache in a folder. If the folder is None, nothing is saved and nothing is found."""

    def __init__(self, folder: Path | None) -> None:
        self._file = CacheFile(folder)
        self.is_on = folder is not None

    def store(self, name: str, value_type: type[Value]) -> "Store[Value]":
        """Returns the part of the cache with this name, whose values have a type that msgspec can encode."""
        return Store(self._file, name, value_type)

    def private_store(self, name: str, value_type: type[Value]) -> "Store[Value] | None":
        """Returns a store for values that would do harm if forged, or None if another user can write to the cache.

        It is also None if there is no cache file.
        """
        file = self._file.if_private()
        return Store(file, name, value_type) if file else None


class Store(Generic[Value]):
    """Cached values of one type, by key. It finds only the values that this exact version of faultrank saved.

    A value that holds text which is not valid Unicode, such as some file names, is not saved.
    """

    def __init__(self, file: CacheFile, name: str, value_type: type[Value]) -> None:
        self._file, self._prefix = file, digest(PROGRAM_VERSION, name)
        # Bytes are saved as they are, which avoids a copy of large values.
        self._encode: Callable[[Any], bytes] = bytes if value_type is bytes else msgpack.encode
        self._decode: Callable[[bytes], Any] = bytes if value_type is bytes else msgpack.Decoder(value_type).decode

    def get(self, key: bytes) -> Value | None:
        """Returns the value saved under this key, or None."""
        return self.get_many({key: key}).get(key)

    def get_many(self, keys: Mapping[Item, bytes]) -> dict[Item, Value]:
        """Takes the key of each item, and returns the value of each item that has one saved."""
        found, values = self._read(keys.values()), {}
        for item, key in keys.items():
            if key in found:
                with suppress(DecodeError):  # a value that does not fit its type is computed again
                    values[item] = self._decode(found[key])
        return values

    def put(self, key: bytes, value: Value) -> None:
        """Saves a value under this key."""
        self.put_many({key: value})

    def put_many(self, values: Mapping[bytes, Value]) -> None:
        """Saves each value under its key, in one transaction."""
        encoded = {}
        for key, value in values.items():
            with suppress(UnicodeEncodeError):
                encoded[key] = self._encode(value)
        self._write(encoded)

    def cached(self, key: bytes, compute: Callable[[], Value | DoNotCache[Value]]) -> Value:
        """Returns the value saved under this key. If there is none, computes it and saves it.

        A result wrapped in `DoNotCache` is unwrapped and not saved.
        """
        if (saved := self.get(key)) is not None:
            return saved
        result = compute()
        if isinstance(result, DoNotCache):
            return result.value
        self.put(key, result)
        return result

    @overload
    def cached_map(
        self,
        items: Sequence[Item],
        key_of: Callable[[Item], bytes],
        compute: Callable[[list[Item]], Iterable[Value | DoNotCache[Value]]],
    ) -> Iterator[Value]: ...

    @overload
    def cached_map(
        self,
        items: Sequence[Item],
        key_of: Callable[[Item], bytes],
        compute: Callable[[list[Item]], Iterable[Value | DoNotCache[Value] | Failure]],
    ) -> Iterator[Value | Failure]: ...

    def cached_map(
        self, items: Sequence[Item], key_of: Callable[[Item], bytes], compute: Callable[[list[Item]], Iterable[Any]]
    ) -> Iterator[Value | Failure]:
        """Returns a value for each item, in order, and computes only those that are not in the cache.

        `compute` is called at most once, with one item for each missing key, and gives their results in order. A
        worker's `Failure` is passed on and not saved. New values are decoded just as saved ones are, so the first run
        and later runs see the same data.
        """
        keys = list(map(key_of, items))
        saved = self._read(keys)
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in saved}
        new, unsaved = dict[bytes, bytes](), dict[bytes, Any]()
        for key, result in zip(missing, compute(list(missing.values())) if missing else (), strict=True):
            if isinstance(result, DoNotCache):
                unsaved[key] = result.value
            elif isinstance(result, Failure):
                unsaved[key] = result
            else:
                try:
                    new[key] = self._encode(result)
                except UnicodeEncodeError:
                    unsaved[key] = result
        self._write(new)
        saved |= new
        return (unsaved[key] if key in unsaved else self._decode(saved[key]) for key in keys)

    def _read(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found = self._file.get({self._prefix + key for key in keys})
        return {key.removeprefix(self._prefix): value for key, value in found.items()}

    def _write(self, values: Mapping[bytes, bytes]) -> None:
        self._file.put({self._prefix + key: value for key, value in values.items()})
