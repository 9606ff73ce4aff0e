"""The constants and helpers that anchored code uses, in its file and through the project's own imports.

Names are resolved with no types. In the anchored code itself, `other.close()` is taken to be a method of a class that
the code names, or else one of that name in the file or in a file that it imports, when there are few.
"""

import re
from functools import cached_property

from holdfast.anchors.cache import Cache
from holdfast.anchors.definitions import CALL, Definitions, Reference, references
from holdfast.anchors.file import File
from holdfast.anchors.findings import Reach
from holdfast.anchors.fingerprint import code_hash
from holdfast.anchors.imports import EVERYTHING, Import, imports_of
from holdfast.anchors.outline import Key
from holdfast.anchors.trees import Tree, Worktree
from holdfast.model.anchors import Target

FARTHEST = 2
"""Helpers are followed this many calls away, and constants a step further."""

_MOST_USES = 200
_MOST_NAMESAKES = 3
_MOST_REEXPORTS = 3
_SELF = ("self", "this", "cls", "Self", "static")
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor", "initialize", "__construct")
_DEFAULT_EXPORT = re.compile(rb"(?:export\s+default|module\.exports\s*=)\s*(?:(?:async|function|class)\s+)*([\w$]+)")

Place = tuple[Definitions, Key]


class Uses:
    """Follows names in one tree. It remembers what it has read, so it serves one call."""

    def __init__(self, tree: Tree, cache: Cache) -> None:
        self._tree = tree
        self._cache = cache
        self._modules: dict[str, Definitions | None] = {}
        self._imports: dict[str, dict[str, list[Import]]] = {}
        self._used: dict[Place, tuple[list[Place], dict[str, str]]] = {}
        self._consulted: dict[str, str] = {}

    def reach(self, target: Target) -> Reach:
        """What the code at a target uses. Its own parts are left out."""
        self._consulted = {}
        uses: dict[str, tuple[int, str]] = {}
        module = self._module(target.path)
        own_hash = module.file.digest if module else ""
        if module and module.names:
            own = module.key_of(target.symbol) if target.symbol else None
            own_hash = module.hash(own) if own else own_hash
            referred = module.references(own) if own else references(target, module.file)
            found = self._resolve_all(module, own or (), referred)
            found += self._guess_all(module, found, referred)
            inner = (own or ()) if target.lines is None else None
            seen = {(module, key) for key in module.names if inner is not None and key[: len(inner)] == inner}
            for distance in range(1, FARTHEST + 2):
                new = [place for place in dict.fromkeys(found) if place not in seen]
                new = [place for place in new if distance <= FARTHEST or place[1][-1].isupper()]
                seen.update(new := new[: _MOST_USES - len(uses)])
                uses |= {str(home.target(key)): (distance, home.hash(key)) for home, key in new}
                users = new if distance <= FARTHEST else []
                found = [place for home, key in users for place in self._used_by(home, key)]
        for each in filter(None, self._modules.values()):
            each.save()
        # Neither paths nor order count, so that moving a helper to another file changes nothing.
        digest = "u" + code_hash(sorted({hashed.encode() for _, hashed in uses.values()}))[:7]
        return Reach(digest, uses, self._consulted, own_hash)

    def _module(self, path: str) -> Definitions | None:
        if path not in self._modules:
            file = self._tree.readable(path)
            self._modules[path] = Definitions(file, self._cache) if file else None
        if module := self._modules[path]:
            self._consulted[path] = module.file.digest
        return module

    def _imports_of(self, module: Definitions) -> dict[str, list[Import]]:
        """A file's imports by the name that each binds."""
        path = module.file.path
        if path not in self._imports:
            self._imports[path] = {}
            for taken in self._resolved_imports(module.file):
                self._imports[path].setdefault(taken.alias, []).append(taken)
        return self._imports[path]

    def _resolved_imports(self, file: File) -> list[Import]:
        """Only git knows whether a file on disk is ignored. That it is not is remembered until the next commit."""
        tree, key = self._tree, ("listed", self._tree.name, file.path)
        if not isinstance(tree, Worktree):
            return imports_of(file, lambda path: path in tree.paths)
        head, known = self._cache.get(*key) or (None, [])
        listed = set(known if head == self._head else ())
        count = len(listed)

        def exists(path: str) -> bool:
            found = not path.startswith("../") and bool(tree.stamp(path)) and (path in listed or path in tree.paths)
            listed.update([path] * found)
            return found

        imports = imports_of(file, exists)
        if len(listed) > count:
            self._cache.put([self._head, sorted(listed)], *key)
        return imports

    @cached_property
    def _head(self) -> str | None:
        return self._tree.repository.head()

    def _used_by(self, module: Definitions, key: Key) -> list[Place]:
        """What a helper uses. Many anchors share one, so it is remembered with the files that were consulted."""
        if (module, key) not in self._used:
            outer, self._consulted = self._consulted, {}
            self._used[module, key] = self._resolve_all(module, key, module.references(key)), self._consulted
            self._consulted = outer
        places, consulted = self._used[module, key]
        self._consulted |= consulted
        return places

    def _resolve_all(self, module: Definitions, own: Key, referred: list[Reference]) -> list[Place]:
        return [place for reference in referred for place in self._resolve(module, own, *reference)]

    def _resolve(self, module: Definitions, own: Key, owner: str | None, name: str, member: str | None) -> list[Place]:
        if owner is None and name in self._imports_of(module):
            return self._imported(module, name, member, _MOST_REEXPORTS)
        if owner is None or owner in _SELF:
            # In Python and JavaScript a bare name is never a member, as it is in Java.
            is_global = owner is None and module.file.language in ("python", "javascript")
            for size in range(0 if is_global else len(own), -1 if owner is None else 0, -1):
                if (key := (*own[:size], name)) in module.names:
                    return [] if key == own[: len(key)] and member is None else _entry(module, key, member)
        if owner is None:
            return self._imported(module, name, member, _MOST_REEXPORTS)
        if owner in _SELF:  # It is inherited.
            return self._members(module, name, elsewhere=member == CALL or name.isupper())
        taken = self._imports_of(module).get(owner, [])
        return next(filter(None, (self._inside(each, name, member) for each in taken)), [])

    def _guess_all(self, module: Definitions, certain: list[Place], referred: list[Reference]) -> list[Place]:
        """The methods that are called on objects whose class is not known."""
        classes = [(home, key[:size]) for home, key in certain for size in (len(key), len(key) - 1) if size]
        guessed: list[Place] = []
        for owner, name, member in referred:
            if owner not in (None, *_SELF) and member == CALL:
                found = [(home, (*key, name)) for home, key in classes if (*key, name) in home.names]
                guessed += found or self._members(module, name, elsewhere=True)
        return guessed

    def _inside(self, taken: Import, name: str, member: str | None) -> list[Place]:
        """`name` in an imported module, or in one that an import passes on."""
        source = self._module(taken.path)
        if source and taken.name not in (None, "default"):
            passed = [each for each in self._imports_of(source).get(taken.name or "", []) if each.name is None]
            source = self._module(passed[0].path) if passed else None
        return self._exported(source, name, member, _MOST_REEXPORTS) if source else []

    def _imported(self, module: Definitions, name: str, member: str | None, hops: int) -> list[Place]:
        imports = self._imports_of(module)
        for taken in (*imports.get(name, []), *imports.get(EVERYTHING, [])) if hops else ():
            wanted = name if taken.alias == EVERYTHING else taken.name or ("default" if member == CALL else None)
            source = self._module(taken.path) if wanted else None
            if source and wanted and (found := self._exported(source, wanted, member, hops - 1)):
                return found
        return []

    def _exported(self, module: Definitions, name: str, member: str | None, hops: int) -> list[Place]:
        if name == "default" and (name,) not in module.names and (match := _DEFAULT_EXPORT.search(module.file.source)):
            name = match[1].decode()
        if (name,) in module.names:
            return _entry(module, (name,), member)
        return self._imported(module, name, member, hops)

    def _members(self, module: Definitions, name: str, *, elsewhere: bool) -> list[Place]:
        """The members with a name: those of this file, or else of the files that it imports."""
        found = [(module, key) for key in module.by_leaf.get(name, []) if len(key) > 1]
        if elsewhere and not found:
            paths = dict.fromkeys(taken.path for each in self._imports_of(module).values() for taken in each)
            files = (file for file in map(self._tree.readable, paths) if file and name.encode() in file.source)
            for source in filter(None, (self._module(file.path) for file in files)):
                found += [(source, key) for key in source.by_leaf.get(name, []) if len(key) > 1]
        return found if len(found) <= _MOST_NAMESAKES else []


def _entry(module: Definitions, key: Key, member: str | None) -> list[Place]:
    """What using a name runs or reads: of a class or a table, the member that is named, or else its constructor."""
    if key in module.owners:
        if member and (*key, member) in module.names:
            return [(module, (*key, member))]
        if made := [(*key, name) for name in (*_CONSTRUCTORS, key[-1]) if (*key, name) in module.names]:
            return [(module, each) for each in made]
    return [(module, key)]
