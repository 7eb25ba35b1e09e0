"""Rewrites the program's text with keywords in place of flags. The build uses it too, so it imports no dependency."""

import re
from collections.abc import Mapping
from typing import Any

QUOTED = r'"(?:[^"\\]|\\.)*"'
FLAG = rf"(?<![\w-])(?P<flag>--[a-z][a-z0-9-]*|-o\b)(?: (?P<next>{QUOTED}|'[^']*'|(?!--)[\w.,:+*/-]*[\w*]))?"
NUMBER = r"-?\d+(\.\d+)?(e[-+]?\d+)?"

# A flag's help lists its values, as in "point, mode or overlap".
LISTED = r"[\w-]+(?=[,:]| or )|(?:(?<=\bor )|(?<=, ))[\w-]+"
PROSE = {"a", "and", "as", "in", "is", "it", "or", "rows", "the", "to", "which", "with"}


class Wording:
    def __init__(self, commands: Mapping[str, Any]) -> None:
        flags = [flag for command in commands.values() for flag in command["flags"]]
        self.flags = {flag["name"]: flag for flag in flags}
        self.values: dict[str, set[str]] = {name: set() for name in self.flags}
        for flag in flags:
            self.values[flag["name"]] |= {*flag["placeholder"].split("|"), *re.findall(LISTED, flag["help"].lower())} - PROSE
        self.commands = {" ".join(command["words"][:n]) for command in commands.values() for n in (1, 2)}

    def in_python(self, text: str) -> str:
        """Quoted text may be the user's, so it stays as it is unless it is a command line."""

        def rewrite(match: re.Match[str]) -> str:
            if match["flag"]:
                keyword = self.keyword(match["flag"], match["next"])
                return f"{keyword}," if " " not in keyword and text.startswith(" --", match.end()) else keyword
            return self.calls(match["line"] or match[0].strip('"')) or match[0]

        return re.sub(rf"{QUOTED}|{FLAG}|(?P<line>\bkrr [a-z]+ \S+ --.*$|\bkrr [a-z]+\b)", rewrite, text)

    def keyword(self, spelling: str, following: str | None, is_value: bool = False) -> str:
        """A flag and the word after it, which may be its value or the rest of a sentence."""
        name, rest = "output" if spelling == "-o" else spelling[2:], f" {following}" if following else ""
        flag = self.flags.get(name) or self.flags.get(name.removeprefix("no-"))
        if not flag:
            return spelling + rest
        keyword = flag["keyword"]
        if flag["type"] == "bool":
            return f"{keyword}={name == flag['name']}{rest}"
        if following and (is_value or following in self.values[name] or re.search(r"[^a-z]", following)):
            return f"{keyword}={literal(following, flag)}"
        return f"{keyword}={rest}"

    def calls(self, line: str) -> str | None:
        """The pipe "krr gram --kernel rbf | krr eigen" is krr.eigen(krr.gram(kernel="rbf"))."""
        call = ""
        for stage in line.split(" | "):
            match = re.match(r"krr (\w+ \w+)", stage)
            match = match if match and match[1] in self.commands else re.match(r"krr (\w+)", stage)
            if not match or match[1] not in self.commands:
                return None
            rest = stage[match.end() :]
            arguments = [call or "…"] if call or " | " in line or rest else []
            arguments += [self.keyword(flag["flag"], flag["next"], is_value=True) for flag in re.finditer(FLAG, rest)]
            call = f"krr.{match[1].replace(' ', '_')}" + (f"({', '.join(arguments)})" if arguments else "")
        return call


def literal(value: str, flag: Mapping[str, Any]) -> str:
    quoted = value[0] in "\"'"
    if "," in value and not quoted:
        return f"[{', '.join(literal(item, flag) for item in value.split(','))}]"
    if quoted or value in (flag["placeholder"], "N") and value.isupper():
        return value
    return value if re.fullmatch(NUMBER, value) and not flag["placeholder"].startswith("COL") else f'"{value}"'
