"""The items of a HEIF file, with their properties and bytes (ISO/IEC 14496-12 §8.11, and 23008-12)."""

from collections.abc import Iterator
from typing import NamedTuple


class Box(NamedTuple):
    name: bytes
    payload: bytes


class Fields:
    """Reads big-endian fields in turn, and raises ValueError past the end."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> bytes:
        if not 0 <= size <= len(self._data) - self._at:
            raise ValueError("A box is cut short.")
        self._at += size
        return self._data[self._at - size : self._at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def version_and_flags(self) -> tuple[int, int]:
        return self.number(1), self.number(3)

    def boxes(self) -> Iterator[Box]:
        while (start := self._at) < len(self._data):
            size, name = self.number(4), self.take(4)
            end = start + self.number(8) if size == 1 else start + size if size else len(self._data)
            yield Box(name, self.take(end - self._at))


class Items:
    """Raises ValueError or LookupError if the file is not as expected."""

    def __init__(self, file: bytes) -> None:
        meta = Fields(next((box.payload for box in Fields(file).boxes() if box.name == b"meta"), b""))
        meta.version_and_flags()
        self._file, self._boxes = file, dict(meta.boxes())
        pitm = Fields(self._boxes[b"pitm"])
        self.primary = pitm.number(4 if pitm.version_and_flags()[0] else 2)
        self.kinds, self.properties = dict(self._kinds()), dict(self._properties())
        self._extents = dict(self._locations())

    def data_of(self, item: int) -> bytes:
        source, extents = self._extents[item]
        if len(extents) != 1 or sum(extents[0]) > len(source):
            raise ValueError("The item is in pieces, or lies past the end.")
        ((offset, length),) = extents
        return source[offset : offset + length]

    def inputs_of(self, item: int) -> list[int]:
        """List, in order, the items that a derived one is made of."""
        references = Fields(self._boxes[b"iref"])
        id_size = 4 if references.version_and_flags()[0] else 2
        for name, payload in references.boxes():
            fields = Fields(payload)
            if name == b"dimg" and fields.number(id_size) == item:
                return [fields.number(id_size) for _ in range(fields.number(2))]
        return []

    def _kinds(self) -> Iterator[tuple[int, bytes]]:
        entries = Fields(self._boxes[b"iinf"])
        entries.take(4 if entries.version_and_flags()[0] else 2)
        for _, payload in entries.boxes():
            fields = Fields(payload)
            item, _protection = fields.number(4 if fields.version_and_flags()[0] > 2 else 2), fields.take(2)
            yield item, fields.take(4)

    def _properties(self) -> Iterator[tuple[int, list[Box]]]:
        parts = dict(Fields(self._boxes[b"iprp"]).boxes())
        known, fields = list(Fields(parts[b"ipco"]).boxes()), Fields(parts[b"ipma"])
        version, flags = fields.version_and_flags()
        index_size, index_mask = (2, 0x7FFF) if flags & 1 else (1, 0x7F)  # the top bit says "essential"
        for _ in range(fields.number(4)):
            item = fields.number(4 if version else 2)
            indices = [fields.number(index_size) & index_mask for _ in range(fields.number(1))]
            yield item, [known[index - 1] for index in indices if index]

    def _locations(self) -> Iterator[tuple[int, tuple[bytes, list[tuple[int, int]]]]]:
        fields = Fields(self._boxes[b"iloc"])
        version, _ = fields.version_and_flags()
        (offset_size, length_size), (base_size, index_size) = (divmod(fields.number(1), 16) for _ in range(2))
        if not length_size:
            raise ValueError("The items have no lengths.")
        id_size, sources = 4 if version > 1 else 2, (self._file, self._boxes.get(b"idat", b""))
        for _ in range(fields.number(id_size)):
            item, source = fields.number(id_size), sources[fields.number(2) & 15 if version else 0]
            _data_reference, base, extents = fields.take(2), fields.number(base_size), []
            for _ in range(fields.number(2)):
                fields.take(index_size if version else 0)
                extents.append((base + fields.number(offset_size), fields.number(length_size)))
            yield item, (source, extents)
